// Where a heat map's cells go, and how they are drawn. Long rows wrap into bands, so that each of
// a thousand ranks keeps a cell that can be seen and pointed at.
import { FONT, type Palette } from "./theme";

export interface HeatAxis {
  title: string;
  labels: string[];
}

export interface HeatCell {
  column: number;
  row: number;
  value: number;
  /** Shown with the value. */
  note?: string;
}

const LEFT = 84;
const HEADER = 24;
const NARROWEST_CELL = 6;

export class HeatGrid {
  readonly columns: HeatAxis;
  readonly rows: HeatAxis;
  readonly cellWidth: number;
  readonly cellHeight: number;
  readonly height: number;
  readonly #perBand: number;
  readonly #bandHeight: number;

  constructor(columns: HeatAxis, rows: HeatAxis, width: number) {
    this.columns = columns;
    this.rows = rows;
    const room = Math.max(width - LEFT, NARROWEST_CELL);
    const fitting = Math.floor(room / NARROWEST_CELL);
    const count = Math.max(columns.labels.length, 1);
    // Ranks come in powers of two, so a band then holds whole hosts.
    this.#perBand = count <= fitting ? count : 2 ** Math.floor(Math.log2(fitting));
    const bands = Math.ceil(count / this.#perBand);
    this.cellWidth = Math.min(Math.floor(room / this.#perBand), 120);
    this.cellHeight = Math.max(
      2,
      Math.min(Math.floor(360 / (bands * rows.labels.length)), bands > 1 ? 14 : 26),
    );
    this.#bandHeight = HEADER + rows.labels.length * this.cellHeight;
    this.height = bands * this.#bandHeight;
  }

  cornerOf(column: number, row: number): [x: number, y: number] {
    return [
      LEFT + (column % this.#perBand) * this.cellWidth,
      Math.floor(column / this.#perBand) * this.#bandHeight + HEADER + row * this.cellHeight,
    ];
  }

  /** May lie outside the axes. */
  placeAt(x: number, y: number): { column: number; row: number } {
    const inBand = Math.floor((x - LEFT) / this.cellWidth);
    const band = Math.floor(y / this.#bandHeight);
    return {
      column: inBand < 0 || inBand >= this.#perBand ? -1 : band * this.#perBand + inBand,
      row: Math.floor(((y % this.#bandHeight) - HEADER) / this.cellHeight),
    };
  }

  drawCells(pen: CanvasRenderingContext2D, cells: HeatCell[], colourOf: (value: number) => string) {
    const gap = Math.min(this.cellWidth, this.cellHeight) >= 6 ? 1 : 0;
    for (const { column, row, value } of cells) {
      pen.fillStyle = colourOf(value);
      pen.fillRect(...this.cornerOf(column, row), this.cellWidth - gap, this.cellHeight - gap);
    }
  }

  drawLabels(pen: CanvasRenderingContext2D, palette: Palette): void {
    const { columns, rows, cellWidth, cellHeight } = this;
    pen.font = `11px ${FONT}`;
    pen.fillStyle = palette.text;
    pen.textBaseline = "middle";
    const labelWidth = pen.measureText(columns.labels.at(-1) ?? "").width + 12;
    const columnStride = 2 ** Math.max(0, Math.ceil(Math.log2(labelWidth / cellWidth)));
    const rowStride = Math.ceil(13 / cellHeight);
    columns.labels.forEach((label, column) => {
      if (column % columnStride !== 0) return;
      const [x, y] = this.cornerOf(column, 0);
      pen.textAlign = columnStride === 1 ? "center" : "left";
      pen.fillText(label, columnStride === 1 ? x + cellWidth / 2 : x, y - 9);
      if (column % this.#perBand !== 0) return;
      pen.textAlign = "right";
      pen.fillText(columns.title, LEFT - 8, y - 9);
      for (let row = 0; row < rows.labels.length; row += rowStride) {
        const middle = y + row * cellHeight + Math.max(cellHeight / 2, 6);
        pen.fillText(`${rows.title} ${rows.labels[row]}`, LEFT - 8, middle, LEFT - 10);
      }
    });
  }
}

/** The colour at a share, from 0 to 1, of the way along the palette's scale. */
export function heatColour({ heat: [low, middle, high] }: Palette, share: number): string {
  const [from, to, along] = share < 0.5 ? [low, middle, share * 2] : [middle, high, share * 2 - 1];
  const channels = from.map((start, index) => start + ((to[index] ?? start) - start) * along);
  return `rgb(${channels.map(Math.round).join(" ")})`;
}
