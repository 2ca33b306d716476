import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartConfiguration,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import { useEffect, useRef } from "preact/hooks";
import { type Figure, formatBytes, formatMicroseconds } from "./format";
import { type Colour, FONT, type Palette, usePalette } from "./theme";

Chart.register(BarController, BarElement, CategoryScale, Filler, LinearScale);
Chart.register(LineController, LineElement, PointElement, Tooltip);
Chart.defaults.font.family = FONT;
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;

export interface Series {
  name: string;
  colour: Colour;
  values: Figure[];
}

interface StackedBarsProps {
  description: string;
  axisTitle: string;
  labels: string[];
  series: Series[];
  format: (value: number) => string;
  /** A few bars read best lying down. */
  horizontal?: boolean;
  onSelect?: (index: number) => void;
}

export function StackedBars(props: StackedBarsProps) {
  const { description, axisTitle, labels, format, horizontal = false, onSelect } = props;
  const palette = usePalette();
  const series = props.series.filter(({ values }) => values.some((value) => value));
  const isDense = labels.length > 100;
  const category = { ...axis(palette, axisTitle), stacked: true, grid: { display: false } };
  const amount = { ...axis(palette, null, format), stacked: true };
  const configuration: ChartConfiguration<"bar"> = {
    type: "bar",
    data: {
      labels,
      datasets: series.map(({ name, colour, values }) => ({
        label: name,
        data: values.map((value) => value ?? null),
        backgroundColor: palette.series[colour],
        maxBarThickness: 56,
        ...(isDense && { barPercentage: 1, categoryPercentage: 1 }),
      })),
    },
    options: {
      indexAxis: horizontal ? "y" : "x",
      scales: horizontal ? { x: amount, y: category } : { x: category, y: amount },
      interaction: { mode: "index", intersect: false, axis: horizontal ? "y" : "x" },
      onClick: (_event, [bar]) => bar && onSelect?.(bar.index),
      plugins: {
        tooltip: {
          filter: ({ raw }) => raw !== null,
          callbacks: {
            title: ([item]) => `${axisTitle} ${item?.label ?? ""}`,
            label: ({ dataset, raw }) => `${dataset.label}: ${format(Number(raw))}`,
          },
        },
      },
    },
  };
  return (
    <figure>
      <ul class="legend">
        {series.map(({ name, colour }) => (
          <li>
            <span class="swatch" style={{ background: palette.series[colour] }} />
            {name}
          </li>
        ))}
      </ul>
      <Canvas
        description={description}
        height={horizontal ? Math.max(120, 48 + labels.length * 26) : 260}
        configuration={configuration}
      />
    </figure>
  );
}

/** Points are [microseconds, bytes]. Time counts from the first. */
export function BytesOverTime(props: { description: string; points: [number, number][] }) {
  const palette = usePalette();
  const start = props.points[0]?.[0] ?? 0;
  const configuration: ChartConfiguration<"line"> = {
    type: "line",
    data: {
      datasets: [
        {
          data: props.points.map(([at, bytes]) => ({ x: at - start, y: bytes })),
          borderColor: palette.series.blue,
          backgroundColor: `${palette.series.blue}26`,
          borderWidth: 1.5,
          pointRadius: 0,
          stepped: true,
          fill: "origin",
        },
      ],
    },
    options: {
      scales: {
        x: { ...axis(palette, "Time", formatMicroseconds), type: "linear", bounds: "data" },
        y: { ...axis(palette, null, formatBytes), beginAtZero: true },
      },
      interaction: { mode: "nearest", intersect: false, axis: "x" },
      plugins: {
        tooltip: {
          displayColors: false,
          callbacks: {
            title: ([item]) => formatMicroseconds(item?.parsed.x),
            label: ({ parsed }) => formatBytes(parsed.y),
          },
        },
      },
    },
  };
  return <Canvas description={props.description} height={260} configuration={configuration} />;
}

function axis(palette: Palette, title: string | null, format?: (value: number) => string) {
  return {
    title: { display: title !== null, text: title ?? "", color: palette.text },
    grid: { color: palette.grid },
    border: { color: palette.grid },
    ticks: {
      color: palette.text,
      maxRotation: 0,
      ...(format
        ? { maxTicksLimit: 7, callback: (value: string | number) => format(Number(value)) }
        : { autoSkipPadding: 6, sampleSize: 32, maxTicksLimit: 32 }),
    },
  };
}

function Canvas<Type extends "bar" | "line">(props: {
  description: string;
  height: number;
  configuration: ChartConfiguration<Type>;
}) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const chart = canvas.current && new Chart(canvas.current, props.configuration);
    return () => chart?.destroy();
  }, [props.configuration]);
  return (
    <div class="chart" style={{ height: `${props.height}px` }}>
      <canvas ref={canvas} role="img" aria-label={props.description} />
    </div>
  );
}
