import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type HeatAxis, type HeatCell, heatColour, HeatGrid } from "./heat-grid";
import { useWidth } from "./hooks";
import { usePalette } from "./theme";

export interface HeatData {
  columns: HeatAxis;
  rows: HeatAxis;
  cells: HeatCell[];
}

const MOVES: Record<string, [columns: number, rows: number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export function HeatMap(props: {
  description: string;
  data: HeatData;
  format: (value: number) => string;
}) {
  const { format } = props;
  const palette = usePalette();
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const width = useWidth(frame);
  const [place, setPlace] = useState<{ column: number; row: number } | null>(null);
  const { columns, rows, cells } = useMemo(() => longSideAcross(props.data), [props.data]);
  const grid = useMemo(() => new HeatGrid(columns, rows, width), [columns, rows, width]);
  const { lowest, highest, floor } = useMemo(() => extremes(cells), [cells]);
  const ceiling = highest?.value ?? 0;

  useEffect(() => {
    const pen = canvas.current?.getContext("2d");
    if (!pen || width === 0) return;
    pen.canvas.width = width * devicePixelRatio;
    pen.canvas.height = grid.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    grid.drawCells(pen, cells, (value) =>
      heatColour(palette, (value - floor) / (ceiling - floor || 1)),
    );
    grid.drawLabels(pen, palette);
  }, [grid, cells, palette]);

  const moveTo = (next: { column: number; row: number }) => {
    if (next.column in columns.labels && next.row in rows.labels) setPlace(next);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const move = MOVES[event.key];
    if (!move) return;
    event.preventDefault();
    moveTo(
      place ? { column: place.column + move[0], row: place.row + move[1] } : { column: 0, row: 0 },
    );
  };
  const describe = (at: { column: number; row: number }) => {
    const cell = cells.find(({ column, row }) => column === at.column && row === at.row);
    const where = `${columns.title} ${columns.labels[at.column]}, ${rows.title} ${rows.labels[at.row]}`;
    return `${cell ? format(cell.value) : "no figure"} (${[where, cell?.note].filter(Boolean).join(", ")})`;
  };
  const [left, top] = place ? grid.cornerOf(place.column, place.row) : [0, 0];
  const scale = [0, 0.5, 1].map((share) => heatColour(palette, share)).join(", ");

  return (
    <figure>
      <figcaption class="heat-caption">
        <span role="status">
          {place
            ? describe(place)
            : lowest && highest && `Lowest: ${describe(lowest)}. Highest: ${describe(highest)}.`}
        </span>
        <span class="heat-scale">
          {format(floor)}
          <span style={{ background: `linear-gradient(to right, ${scale})` }} />
          {format(ceiling)}
        </span>
      </figcaption>
      <div
        ref={frame}
        class="heat-map"
        style={{ height: `${width ? grid.height : 0}px` }}
        role="application"
        aria-label={`${props.description}. The arrow keys move between cells.`}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onPointerMove={({ offsetX, offsetY }) => moveTo(grid.placeAt(offsetX, offsetY))}
        onPointerLeave={() => setPlace(null)}
        onBlur={() => setPlace(null)}
      >
        <canvas ref={canvas} aria-hidden="true" />
        {place && (
          <span
            class="heat-cursor"
            style={{
              left: `${left}px`,
              top: `${top}px`,
              width: `${grid.cellWidth}px`,
              height: `${grid.cellHeight}px`,
            }}
          />
        )}
      </div>
    </figure>
  );
}

function longSideAcross(data: HeatData): HeatData {
  const { columns, rows, cells } = data;
  if (columns.labels.length > 1 && rows.labels.length <= Math.max(columns.labels.length, 16))
    return data;
  return {
    columns: rows,
    rows: columns,
    cells: cells.map((cell) => ({ ...cell, column: cell.row, row: cell.column })),
  };
}

function extremes(cells: HeatCell[]) {
  let [lowest, highest] = [cells[0], cells[0]];
  for (const cell of cells) {
    if (lowest && cell.value < lowest.value) lowest = cell;
    if (highest && cell.value > highest.value) highest = cell;
  }
  // The scale spans at least a fifth of the highest value, or mere jitter would look dramatic.
  return { lowest, highest, floor: Math.min(lowest?.value ?? 0, 0.8 * (highest?.value ?? 0)) };
}
