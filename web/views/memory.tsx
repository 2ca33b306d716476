import { useMemo, useState } from "preact/hooks";
import type { MemoryUse, Rank } from "../api/report";
import { BytesOverTime } from "../widgets/charts";
import { action, bytes, name, word } from "../widgets/columns";
import { formatBytes, formatNumber } from "../widgets/format";
import { Nothing, Section, Select } from "../widgets/layout";
import { Table } from "../widgets/table";
import { MomentLink, useScope } from "./common";
import { useReport } from "./context";
import { rankName } from "./names";

type Row = MemoryUse & { owner: Rank };

export function MemoryView() {
  const { report } = useReport();
  const { ranks, picker } = useScope(report.ranks.filter(({ memory }) => memory.length > 0));
  const rows = useMemo(
    () => ranks.flatMap((owner) => owner.memory.map((use): Row => ({ ...use, owner }))),
    [ranks],
  );
  const [wanted, setWanted] = useState<Row | null>(null);
  if (rows.length === 0) {
    return (
      <Nothing>
        No trace has memory events. Record with <code>profile_memory=True</code> to see memory over
        time and its peak.
      </Nothing>
    );
  }

  const drawable = rows.filter(({ timeline }) => timeline.length > 0);
  const gpus = drawable.filter(({ device }) => device !== "cpu");
  const fullest = (gpus.length > 0 ? gpus : drawable).toSorted(
    (a, b) => b.peak_bytes - a.peak_bytes,
  )[0];
  const shown = wanted && drawable.includes(wanted) ? wanted : fullest;
  const nameOf = ({ owner, device }: Row) => `${rankName(owner.rank)}, ${device}`;
  return (
    <>
      {picker}
      {shown && (
        <Section
          title="Allocated memory"
          about={`${nameOf(shown)} peaks at ${formatBytes(shown.peak_bytes)} (${formatNumber(shown.peak_bytes)} bytes)${shown.absolute ? "" : ", counted from the start of the trace"}.`}
          tools={
            <Select
              label="Device"
              items={drawable}
              chosen={shown}
              nameOf={nameOf}
              onChoose={setWanted}
            />
          }
        >
          <BytesOverTime
            description={`Allocated memory over time: ${nameOf(shown)}`}
            points={shown.timeline}
          />
        </Section>
      )}
      <Section title="Peaks">
        <Table<Row>
          label="Peaks"
          rows={rows}
          columns={[
            word("Rank", ({ owner }) => owner.rank),
            word("Device", ({ device }) => device),
            bytes("Peak allocated", ({ peak_bytes }) => peak_bytes),
            bytes("Peak reserved", ({ peak_reserved_bytes }) => peak_reserved_bytes),
            name("Operator at the peak", ({ peak_operator }) => peak_operator),
            word("Counted from", ({ absolute }) => (absolute ? null : "the trace’s start")),
            action("Timeline", ({ owner, peak_at_us }) => (
              <MomentLink place={{ rankId: owner.id, atUs: peak_at_us, durationUs: 500 }} />
            )),
          ]}
        />
      </Section>
    </>
  );
}
