// Where the time goes on each rank, side by side.
import { useMemo, useState } from "preact/hooks";
import type { Rank, Step } from "../api/report";
import { isIn } from "../session/scopes";
import { StackedBars } from "../widgets/charts";
import { figure, microseconds } from "../widgets/columns";
import { type Figure, formatMicroseconds, plural } from "../widgets/format";
import type { HeatCell } from "../widgets/heat-grid";
import { type HeatData, HeatMap } from "../widgets/heat-map";
import { Section, Select } from "../widgets/layout";
import { sortedDistinct } from "../widgets/ranges";
import { Table } from "../widgets/table";
import { breakdownColumns, breakdownOf, inSteps, type Side, sideOf, takenSteps } from "./breakdown";
import { RANK_SECTION, rankColumn } from "./common";
import { useReport } from "./context";
import { LoopTable } from "./loop-table";
import { RankDetail } from "./rank-detail";
import { NothingHere } from "./scope";

const MEASURES: [name: string, of: (step: Step, side: Side) => Figure][] = [
  ["Step time", (step) => step.elapsed_us ?? step.duration_us],
  ["Compute", (step, side) => step[side]?.compute_us],
  ["Communication", (step, side) => step[side]?.communication_us],
  ["Exposed communication", (step, side) => step[side]?.exposed_communication_us],
  ["Waiting for other ranks", (step) => step.wait_us],
  ["Idle", (step, side) => step[side]?.idle_us],
];

export function RanksView() {
  const { report, scope, ranks, choose, go } = useReport();
  if (ranks.length === 0) {
    return report.training_loops.some(({ run }) => run === scope.run) ? (
      <LoopTable />
    ) : (
      <NothingHere view="ranks">
        This run has no traces. Add its host and Kineto traces to see each rank’s time.
      </NothingHere>
    );
  }

  const side = sideOf(ranks);
  const timed = ranks.map(inSteps);
  const missing = report.timing.find(isIn(scope))?.ranks_missing;
  const showRank = (index: number) => {
    choose(scope, ranks[index]);
    go("ranks", RANK_SECTION);
  };
  return (
    <>
      {ranks.some((rank) => rank[side]) && (
        <Section
          title={side === "device_time" ? "GPU time by rank" : "Host time by rank"}
          about={
            <>
              {side === "host_time" && "These traces have no GPU events. "}
              {ranks.some(({ step_time }) => step_time) && "Over all steps. "}
              {ranks.some(({ devices }) => devices?.length > 1) &&
                "A rank with several GPUs shows their mean. "}
              Exposed communication has no compute beside it.
              {!!missing && ` The job has ${plural(missing, "more rank")} with no trace here.`}
            </>
          }
        >
          <StackedBars
            description="Compute, exposed communication and idle time of each rank. The table below has the figures."
            axisTitle="Rank"
            labels={ranks.map(labelOf)}
            series={breakdownOf(timed, side)}
            format={formatMicroseconds}
            horizontal={ranks.length <= 16}
            onSelect={showRank}
          />
          <Table<Rank>
            label="Time by rank"
            rows={timed}
            columns={[
              rankColumn,
              figure(
                "Steps",
                (rank) => takenSteps(rank).length + (rank.steps_omitted ?? 0) || null,
              ),
              microseconds("Span", (rank) => rank[side]?.span_us),
              ...breakdownColumns<Rank>(side),
            ]}
          />
        </Section>
      )}
      <StepMap ranks={ranks} side={side} />
      <RankDetail />
      <LoopTable />
    </>
  );
}

function labelOf({ rank }: Rank): string {
  return `${rank ?? "?"}`;
}

function StepMap({ ranks, side }: { ranks: Rank[]; side: Side }) {
  const [wanted, setWanted] = useState("Communication");
  const measures = MEASURES.filter(([, of]) =>
    ranks.some(({ steps }) => steps.some((step) => of(step, side))),
  );
  const measure = measures.find(([name]) => name === wanted) ?? measures[0];
  const data = useMemo((): HeatData => {
    const taken = ranks.map(takenSteps);
    const steps = sortedDistinct(taken.flat().map(({ step }) => step));
    const columnOf = new Map(steps.map((step, column) => [step, column]));
    const cells = taken.flatMap((ofRank, row) =>
      ofRank.flatMap((step): HeatCell[] => {
        const value = measure?.[1](step, side);
        return value == null ? [] : [{ row, column: columnOf.get(step.step) ?? 0, value }];
      }),
    );
    return {
      columns: { title: "step", labels: steps.map(String) },
      rows: { title: "rank", labels: ranks.map(labelOf) },
      cells,
    };
  }, [ranks, side, measure]);
  if (!measure || data.cells.length < 2) return null;
  return (
    <Section
      title="Ranks by step"
      about={
        ranks.length > 1 &&
        "In synchronous training every rank’s step takes the same time. The slow rank is the one with the least communication, as it never waits."
      }
      tools={
        <Select
          label="Colour by"
          items={measures}
          chosen={measure}
          nameOf={([name]) => name}
          onChoose={([name]) => setWanted(name)}
        />
      }
    >
      <HeatMap
        description={`${measure[0]} of each rank in each step`}
        data={data}
        format={formatMicroseconds}
      />
    </Section>
  );
}
