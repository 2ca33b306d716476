/** Shared by the two commands of this folder. */

export function positiveNumber(flag: string, text: string): number {
  const value = Number(text);
  if (!(value > 0 && Number.isFinite(value))) {
    throw new Error(`--${flag} takes a positive number, not "${text}"`);
  }
  return value;
}

export function positiveInteger(flag: string, text: string): number {
  const value = positiveNumber(flag, text);
  if (!Number.isInteger(value)) throw new Error(`--${flag} takes a whole number, not "${text}"`);
  return value;
}

/** Runs a command, and shows a failure as its message alone. */
export async function runCommand(main: () => Promise<void>): Promise<void> {
  try {
    await main();
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 1;
  }
}
