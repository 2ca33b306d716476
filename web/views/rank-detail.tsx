// All that the report says of one rank's time.
import type { PhaseTime, Rank, Step, StreamIdle } from "../api/report";
import { isIn } from "../session/scopes";
import { action, figure, microseconds, Name, word } from "../widgets/columns";
import { formatMicroseconds, formatNumber, plural, words } from "../widgets/format";
import { Facts, Section } from "../widgets/layout";
import { Table } from "../widgets/table";
import { breakdownColumns, sideOf, takenSteps } from "./breakdown";
import { MomentLink, RANK_SECTION } from "./common";
import { useReport } from "./context";
import { LinkAccount } from "./link-account";
import { rankName } from "./names";

export function RankDetail() {
  const { report, scope, ranks, rank: chosen } = useReport();
  const slowest = report.stragglers.find(isIn(scope));
  const rank = chosen ?? ranks.find(({ id }) => id === slowest?.rank_id) ?? ranks[0];
  if (!rank) return null;
  const process = [
    rankName(rank.rank),
    rank.host_name,
    rank.pid !== null && `process ${rank.pid}`,
    rank.device_name,
  ];
  return (
    <Section
      title={RANK_SECTION}
      about={process.filter(Boolean).join(" · ")}
      tools={!chosen && ranks.length > 1 && <span class="muted">Choose another at the top.</span>}
    >
      <Steps rank={rank} />
      <Devices rank={rank} />
      <Pauses rank={rank} />
      <Phases rank={rank} />
      <Idleness rank={rank} />
      <LinkAccount rank={rank} />
    </Section>
  );
}

function Steps({ rank }: { rank: Rank }) {
  if (rank.steps.length === 0) return null;
  return (
    <>
      <h3>Steps</h3>
      <Table<Step>
        label="Steps"
        rows={takenSteps(rank)}
        columns={[
          word("Step", ({ step }) => step),
          microseconds("Elapsed", ({ elapsed_us }) => elapsed_us),
          microseconds("On the host", ({ duration_us }) => duration_us),
          ...breakdownColumns<Step>(sideOf([rank])),
          microseconds("Waiting", ({ wait_us }) => wait_us),
          action(
            "Timeline",
            ({ start_us: atUs, duration_us: durationUs }) =>
              atUs !== undefined && <MomentLink place={{ rankId: rank.id, atUs, durationUs }} />,
          ),
        ]}
        footnote={
          rank.steps_omitted > 0 &&
          `The CSV export has ${plural(rank.steps_omitted, "later step")}.`
        }
      />
    </>
  );
}

function Devices({ rank: { devices = [] } }: { rank: Rank }) {
  if (devices.length < 2) return null;
  return (
    <>
      <h3>GPUs</h3>
      <Table<Rank["devices"][number]>
        label="GPUs"
        rows={devices}
        columns={[
          word("GPU", ({ index }) => index),
          word("Name", ({ name }) => name),
          microseconds("Span", ({ device_time }) => device_time.span_us),
          ...breakdownColumns<Rank["devices"][number]>("device_time"),
        ]}
      />
    </>
  );
}

function Pauses({ rank: { id, pauses } }: { rank: Rank }) {
  if (!pauses?.count) return null;
  const { count, total_us, longest_us, longest_at_us, likely_cause: cause } = pauses;
  return (
    <>
      <h3>Pauses</h3>
      <p>
        The launching thread stood still for {formatMicroseconds(total_us)} in{" "}
        {plural(count, "pause")}, the longest of {formatMicroseconds(longest_us)}.
        {cause && cause !== "unknown" && ` The likely cause: ${words(cause)}.`}{" "}
        <MomentLink place={{ rankId: id, atUs: longest_at_us ?? 0, durationUs: longest_us ?? 0 }} />
      </p>
    </>
  );
}

function Phases({ rank: { phases } }: { rank: Rank }) {
  const rows = (["data_loader", "forward", "backward", "optimizer"] as const).flatMap((phase) =>
    phases[phase] ? { phase, ...phases[phase] } : [],
  );
  if (rows.length === 0) return null;
  return (
    <>
      <h3>Phases</h3>
      <Table<PhaseTime & { phase: string }>
        label="Phases"
        rows={rows}
        columns={[
          word("Phase", ({ phase }) => words(phase)),
          microseconds("On the host", ({ host_us }) => host_us),
          microseconds("On the GPU", ({ device_us }) => device_us),
        ]}
      />
    </>
  );
}

function Idleness({ rank: { id, device_idle: idle, step_time, launches } }: { rank: Rank }) {
  if (!idle) return null;
  const causes = step_time?.device_idle ?? idle;
  const { longest } = idle;
  return (
    <>
      <h3>Why the GPU was idle</h3>
      <Facts
        facts={[
          ["Waiting for the host", formatMicroseconds(causes.host_wait_us)],
          ["Waiting for a stream", formatMicroseconds(causes.stream_wait_us)],
          ["Between kernels", formatMicroseconds(causes.between_kernels_us)],
          ["Other", formatMicroseconds(causes.other_us)],
          [
            "Launches",
            formatNumber(launches?.count),
            `median call ${formatMicroseconds(launches?.call.median_us)}`,
          ],
          [
            "Median launch delay",
            formatMicroseconds(launches?.delay.median_us),
            `95th percentile ${formatMicroseconds(launches?.delay.p95_us)}`,
          ],
        ]}
      />
      {longest && (
        <p>
          The longest gap between its events was {formatMicroseconds(longest.duration_us)}
          {longest.during !== null && (
            <>
              , during <Name name={longest.during} />
            </>
          )}
          .{" "}
          <MomentLink
            place={{ rankId: id, atUs: longest.at_us, durationUs: longest.duration_us }}
          />
        </p>
      )}
      <Table<StreamIdle>
        label="Streams"
        rows={idle.streams}
        columns={[
          word("GPU", ({ device }) => device),
          word("Stream", ({ stream }) => stream),
          figure("Events", ({ count }) => count),
          microseconds("Busy", ({ busy_us }) => busy_us),
          microseconds("Host wait", ({ host_wait_us }) => host_wait_us),
          microseconds("Stream wait", ({ stream_wait_us }) => stream_wait_us),
          microseconds("Between kernels", ({ between_kernels_us }) => between_kernels_us),
          microseconds("Other", ({ other_us }) => other_us),
        ]}
        footnote={
          idle.streams_omitted > 0 &&
          `The CSV export has ${plural(idle.streams_omitted, "more stream")}.`
        }
      />
    </>
  );
}
