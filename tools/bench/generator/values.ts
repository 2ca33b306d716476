/** An operator's argument or result, in the spellings of the two traces. */
export interface Value {
  /** Its text in the host trace; TENSOR_IDS stands for ids that differ at each call. */
  text: string;
  shape: string;
  strides: string;
  hostType: string;
  kinetoType: string;
  /** Kineto's "Concrete Inputs" entry. */
  concrete: string;
}

export const TENSOR_IDS = "@";

export function elementCount(shape: readonly number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}

export function strides(shape: readonly number[]): number[] {
  return shape.map((_, axis) => elementCount(shape.slice(axis + 1)));
}

export function tensor(shape: readonly number[]): Value {
  return {
    text: `[${TENSOR_IDS},0,${elementCount(shape)},4,"cuda:0"]`,
    shape: JSON.stringify(shape),
    strides: JSON.stringify(strides(shape)),
    hostType: "Tensor(float)",
    kinetoType: "float",
    concrete: "",
  };
}

function plain(text: string, hostType: string, kinetoType = "", concrete = ""): Value {
  return { text, shape: "[]", strides: "[]", hostType, kinetoType, concrete };
}

function sequence(kind: string, kinetoType: string, items: readonly Value[]): Value {
  const joined = (field: keyof Value): string => `[${items.map((item) => item[field]).join(",")}]`;
  return {
    text: joined("text"),
    shape: joined("shape"),
    strides: joined("strides"),
    hostType: kind + joined("hostType"),
    kinetoType,
    concrete: "",
  };
}

export const NONE = plain('"<None>"', "None");
export const OBJECT = plain('"<Object>"', "Object");
export const DEVICE = plain('"cuda:0"', "Device");
export const FALSE = plain("false", "Bool", "Scalar", "False");

export const int = (value: number): Value => plain(`${value}`, "Int", "Scalar", `${value}`);
export const double = (value: number): Value =>
  plain(value.toFixed(6), "Double", "Scalar", `${value}`);
export const string = (value: string): Value => plain(JSON.stringify(value), "String");
export const tuple = (...items: Value[]): Value => sequence("Tuple", "", items);
export const tensors = (...items: Value[]): Value => sequence("GenericList", "TensorList", items);
export const ints = (values: readonly number[]): Value => ({
  ...sequence("GenericList", "ScalarList", values.map(int)),
  concrete: `[${values.join(", ")}]`,
});
