import type { TrainingLoop } from "../api/report";
import { figure, microseconds, text, word } from "../widgets/columns";
import { Section } from "../widgets/layout";
import { Table } from "../widgets/table";
import { useReport } from "./context";
import { runIfSeveral } from "./names";

export function LoopTable() {
  const { report } = useReport();
  return (
    <Section
      title="Training loop"
      about="The mean time of a batch and of its phases, from Composer’s profiler."
    >
      <Table<TrainingLoop>
        label="Training loop"
        rows={report.training_loops}
        columns={[
          text("Run", ({ run }) => runIfSeveral(report, run)),
          word("Rank", ({ rank }) => rank ?? "unknown"),
          figure("Batches", ({ batch }) => batch?.batches),
          microseconds("Batch", ({ batch }) => batch?.mean_us),
          microseconds("Longest batch", ({ batch }) => batch?.max_us),
          microseconds("Data loader", ({ dataloader }) => dataloader?.mean_us),
          microseconds("Forward", ({ forward }) => forward?.mean_us),
          microseconds("Loss", ({ loss }) => loss?.mean_us),
          microseconds("Backward", ({ backward }) => backward?.mean_us),
        ]}
      />
    </Section>
  );
}
