/** A small seeded generator (mulberry32), so that a seed gives the same bytes on every machine. */
export class Random {
  private state = 0;

  constructor(...seeds: number[]) {
    for (const seed of seeds) this.state = this.next() ^ seed;
  }

  /** A whole number in [low, high). */
  between(low: number, high: number): number {
    return low + Math.floor((this.next() / 2 ** 32) * (high - low));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length)] as T;
  }

  private next(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return (mixed ^ (mixed >>> 14)) >>> 0;
  }
}
