// The kinds of column that a table can have.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import {
  type Figure,
  formatBytes,
  formatMicroseconds,
  formatNumber,
  formatSeconds,
  UNKNOWN,
} from "./format";
import { shortName } from "./short-name";

export interface Column<Row> {
  title: string;
  /** What it is sorted and filtered by. A column that has no value in any row is left out. */
  value: (row: Row) => string | Figure;
  show: (row: Row) => ComponentChildren;
  kind: "word" | "text" | "figure" | "action";
}

type Getter<Row, Value> = (row: Row) => Value | null | undefined;

/** Stays on one line. */
export function word<Row>(title: string, value: Getter<Row, string | number>): Column<Row> {
  return { title, value, kind: "word", show: (row) => value(row) ?? UNKNOWN };
}

/** Wraps. */
export function text<Row>(title: string, value: Getter<Row, string>): Column<Row> {
  return { ...word(title, value), kind: "text" };
}

export function name<Row>(title: string, value: Getter<Row, string>): Column<Row> {
  return { ...text(title, value), show: (row) => <Name name={value(row) ?? UNKNOWN} /> };
}

export function figure<Row>(
  title: string,
  value: Getter<Row, number>,
  format: (value: Figure, row: Row) => ComponentChildren = formatNumber,
): Column<Row> {
  return { title, value, kind: "figure", show: (row) => format(value(row), row) };
}

export function microseconds<Row>(title: string, value: Getter<Row, number>): Column<Row> {
  return figure(title, value, formatMicroseconds);
}

export function seconds<Row>(title: string, value: Getter<Row, number>): Column<Row> {
  return figure(title, value, formatSeconds);
}

export function bytes<Row>(title: string, value: Getter<Row, number>): Column<Row> {
  return figure(title, value, formatBytes);
}

export function action<Row>(title: string, show: Column<Row>["show"]): Column<Row> {
  return { title, show, kind: "action", value: () => "" };
}

/** A name from a trace. A long one is shortened, and a click shows the whole. */
export function Name({ name }: { name: string }) {
  const [expanded, setExpanded] = useState<string | null>(null);
  const short = shortName(name);
  if (short === name) return <span class="name">{name}</span>;
  const isWhole = expanded === name;
  return (
    <span class="name" title={name}>
      {isWhole ? name : short}{" "}
      <button
        class="link"
        aria-expanded={isWhole}
        onClick={() => setExpanded(isWhole ? null : name)}
      >
        {isWhole ? "less" : "more"}
      </button>
    </span>
  );
}
