// One rank's verdicts, and what became of each of its operators and device events.
import type { Graph, Link, Rank } from "../api/report";
import { figure, microseconds, name, text, word } from "../widgets/columns";
import { formatNumber, words } from "../widgets/format";
import { Facts } from "../widgets/layout";
import { Table } from "../widgets/table";
import { fieldNumber, OptionsForm } from "./common";
import { FitBadge, methodName, PURPOSES } from "./link-table";

interface AccountRow {
  what: string;
  outcome: string;
  count: number;
  device_time_us?: number;
}

export function LinkAccount({ rank: { link, verdict, graph } }: { rank: Rank }) {
  const gap = (prefix: string) => (entry: Link["host_gaps"][number]) => ({
    ...entry,
    outcome: `${prefix}: ${words(entry.cause)}`,
  });
  const host = [
    { outcome: "timed", count: link.host_ops_timed },
    ...link.host_gaps.map(gap("not timed")),
  ];
  const device = [
    { outcome: "linked", count: link.device_ops_linked },
    ...link.device_gaps.map(gap("not linked")),
  ];
  const rows = [
    ...host.map((row) => ({ ...row, what: "Host operators" })),
    ...device.map((row) => ({ ...row, what: "Device events" })),
  ].filter(({ count }) => count > 0);
  return (
    <>
      <h3>What it is fit for</h3>
      <ul class="verdicts">
        {PURPOSES.map((purpose) => (
          <li>
            <FitBadge fitness={verdict[purpose]} label={purpose} />
            <span>{verdict[purpose].reasons.join(" ")}</span>
          </li>
        ))}
      </ul>
      <h3>
        The account <span class="muted">· {methodName(link)}</span>
      </h3>
      <Table<AccountRow>
        label="The account"
        rows={rows}
        columns={[
          word("What", ({ what }) => what),
          text("Outcome", ({ outcome }) => outcome),
          figure("Count", ({ count }) => count),
          microseconds("GPU time", ({ device_time_us }) => device_time_us),
        ]}
      />
      {link.iteration && <IterationChoice iteration={link.iteration} />}
      {graph && <HostGraph graph={graph} isAlone={link.method === "host_only"} />}
    </>
  );
}

export function IterationChoice({ iteration }: { iteration: NonNullable<Link["iteration"]> }) {
  const { chosen, candidates, tie, evidence } = iteration;
  return (
    <>
      <h3>Iteration</h3>
      <p>
        The Kineto trace holds the host trace’s operators {formatNumber(candidates)} times.
        Iteration {chosen}, counting from 0, was linked
        {tie && ", in a tie"}
        {evidence ? ` (${evidence})` : ""}.
      </p>
      <OptionsForm
        submitLabel="Link this iteration"
        read={(form) => ({ iteration: fieldNumber(form, "iteration") })}
      >
        <label class="field">
          Iteration, for every rank
          <input
            name="iteration"
            type="number"
            min={0}
            max={candidates - 1}
            defaultValue={String(chosen)}
            placeholder="Automatic"
          />
        </label>
      </OptionsForm>
    </>
  );
}

function HostGraph({ graph, isAlone }: { graph: Graph; isAlone: boolean }) {
  return (
    <details open={isAlone}>
      <summary>The host trace’s graph</summary>
      <Facts
        facts={[
          ["Schema", graph.schema],
          ["Nodes", formatNumber(graph.nodes)],
          ["Threads", graph.threads],
          ["Depth", graph.depth],
          ["Collectives", formatNumber(graph.collectives)],
        ]}
      />
      <Table<Graph["commonest_operators"][number]>
        label="Commonest operators"
        rows={graph.commonest_operators}
        columns={[
          name("Commonest operators", (row) => row.name),
          figure("Count", ({ count }) => count),
        ]}
      />
    </details>
  );
}
