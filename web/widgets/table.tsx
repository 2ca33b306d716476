// A table that sorts and filters. Only a page of it is in the document, whatever its size.
import { type ComponentChildren, Fragment } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Column } from "./columns";
import { formatNumber } from "./format";

interface TableProps<Row> {
  label: string;
  rows: readonly Row[];
  columns: (Column<Row> | false)[];
  /** What a row shows when it is opened. */
  details?: (row: Row) => ComponentChildren;
  footnote?: ComponentChildren;
}

interface Order {
  title: string;
  descending: boolean;
}

const PAGE_ROWS = 20;
const UNFILTERED_ROWS = 10;
const collator = new Intl.Collator("en", { numeric: true });

export function Table<Row>({ label, rows, details, footnote, ...props }: TableProps<Row>) {
  const [order, setOrder] = useState<Order | null>(null);
  const [filter, setFilter] = useState("");
  const [wantedPage, setPage] = useState(0);
  const [opened, setOpened] = useState<Row | null>(null);

  const columns = useMemo(
    () =>
      props.columns
        .filter((column) => column !== false)
        .filter(({ value }) => rows.some((row) => value(row) != null)),
    [rows, props.columns],
  );
  const hasFilter = rows.length > UNFILTERED_ROWS;
  const ordered = useMemo(() => sorted(rows, columns, order), [rows, columns, order]);
  const matching = useMemo(
    () => (hasFilter ? filtered(ordered, columns, filter) : ordered),
    [ordered, columns, filter],
  );
  const pages = Math.max(1, Math.ceil(matching.length / PAGE_ROWS));
  const page = Math.min(wantedPage, pages - 1);
  const shown = matching.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
  const sortBy = ({ title, kind }: Column<Row>) => {
    setOrder({ title, descending: order?.title === title ? !order.descending : kind === "figure" });
    setPage(0);
  };

  if (rows.length === 0) return footnote ? <p class="muted">{footnote}</p> : null;
  return (
    <div class="table">
      {hasFilter && (
        <div class="table-tools">
          <input
            type="search"
            placeholder="Filter"
            aria-label={`Filter ${label}`}
            value={filter}
            onInput={(event) => {
              setFilter(event.currentTarget.value);
              setPage(0);
            }}
          />
          <Pager label={label} rows={matching.length} page={page} pages={pages} setPage={setPage} />
        </div>
      )}
      <div class="table-scroll" role="group" aria-label={label} tabIndex={0}>
        <table aria-label={label}>
          <thead>
            <tr>
              {details && (
                <th class="action" scope="col">
                  <span class="unseen">Details</span>
                </th>
              )}
              {columns.map((column) => (
                <Heading column={column} order={order} onSort={() => sortBy(column)} />
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, index) => (
              <Fragment key={index}>
                <tr>
                  {details && (
                    <td class="action">
                      <button
                        class="disclose"
                        aria-label="Details"
                        aria-expanded={row === opened}
                        onClick={() => setOpened(row === opened ? null : row)}
                      />
                    </td>
                  )}
                  {columns.map(({ kind, show }) => (
                    <td class={kind}>{show(row)}</td>
                  ))}
                </tr>
                {row === opened && (
                  <tr class="details">
                    <td colSpan={columns.length + 1}>
                      <div>{details?.(row)}</div>
                    </td>
                  </tr>
                )}
              </Fragment>
            ))}
          </tbody>
        </table>
      </div>
      {footnote && <p class="muted footnote">{footnote}</p>}
    </div>
  );
}

function Heading<Row>(props: { column: Column<Row>; order: Order | null; onSort: () => void }) {
  const { column, order } = props;
  const direction = order?.descending ? "descending" : "ascending";
  return (
    <th
      scope="col"
      class={column.kind}
      aria-sort={order?.title === column.title ? direction : undefined}
    >
      {column.kind === "action" ? (
        <span class="unseen">{column.title}</span>
      ) : (
        <button onClick={props.onSort}>{column.title}</button>
      )}
    </th>
  );
}

function Pager(props: {
  label: string;
  rows: number;
  page: number;
  pages: number;
  setPage: (page: number) => void;
}) {
  const { label, rows, page, pages, setPage } = props;
  const range = `${formatNumber(page * PAGE_ROWS + 1)}–${formatNumber(Math.min(rows, (page + 1) * PAGE_ROWS))}`;
  return (
    <span class="pager">
      <span class="muted" role="status">
        {rows === 0 ? "No row matches" : `Rows ${range} of ${formatNumber(rows)}`}
      </span>
      {pages > 1 && (
        <>
          <button
            aria-label={`Previous page of ${label}`}
            onClick={() => setPage((page + pages - 1) % pages)}
          >
            ‹
          </button>
          <button aria-label={`Next page of ${label}`} onClick={() => setPage((page + 1) % pages)}>
            ›
          </button>
        </>
      )}
    </span>
  );
}

/** Rows without a value come last, whichever the direction. */
function sorted<Row>(rows: readonly Row[], columns: Column<Row>[], order: Order | null) {
  const column = columns.find(({ title }) => title === order?.title);
  if (!column) return rows;
  const sign = order?.descending ? -1 : 1;
  return rows
    .map((row) => ({ row, key: column.value(row) }))
    .sort(({ key: a }, { key: b }) => {
      if (a == null || b == null) return Number(a == null) - Number(b == null);
      if (typeof a === "number" && typeof b === "number") return sign * (a - b);
      return sign * collator.compare(String(a), String(b));
    })
    .map(({ row }) => row);
}

/** Each word must occur in some text of the row, or equal its rank, step or the like. */
function filtered<Row>(rows: readonly Row[], columns: Column<Row>[], filter: string) {
  const terms = filter.toLowerCase().match(/\S+/g);
  if (!terms) return rows;
  const searched = columns.filter(({ kind }) => kind === "word" || kind === "text");
  const matches = (value: string | number | null | undefined, term: string) =>
    typeof value === "string" ? value.toLowerCase().includes(term) : value === Number(term);
  return rows.filter((row) =>
    terms.every((term) => searched.some(({ value }) => matches(value(row), term))),
  );
}
