declare module "virtual:report-validator" {
  /** Made from the report's schema by the build. It fills in the keys that an older report lacks. */
  const validate: import("ajv").ValidateFunction<import("../api/report").Report>;
  export default validate;
}
