// Lists of whole numbers as people write them: "0-3, 7".

/** A test for membership, which a blank list passes always. Null if it is no such list. */
export function parseRanges(text: string): ((value: number | null) => boolean) | null {
  const ranges: [number, number][] = [];
  for (const item of text.replace(/\s*[-–]\s*/g, "-").match(/[^\s,]+/g) ?? []) {
    const match = /^(\d+)(?:-(\d+))?$/.exec(item);
    if (!match) return null;
    ranges.push([Number(match[1]), Number(match[2] ?? match[1])]);
  }
  return (value) =>
    ranges.length === 0 ||
    (value !== null && ranges.some(([first, last]) => first <= value && value <= last));
}

export function formatRanges(values: Iterable<number>, mostRanges = 6): string {
  const ranges: [number, number][] = [];
  for (const value of sortedDistinct(values)) {
    const last = ranges.at(-1);
    if (last?.[1] === value - 1) last[1] = value;
    else ranges.push([value, value]);
  }
  const shown = ranges.slice(0, mostRanges).map(([a, b]) => (a === b ? `${a}` : `${a}-${b}`));
  return shown.join(", ") + (ranges.length > mostRanges ? ", …" : "");
}

export function sortedDistinct(values: Iterable<number>): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}
