// What can be taken away from a report.
import { useState } from "preact/hooks";
import type { Rank } from "../api/report";
import { type Exporter, saveBlob } from "../session/exporter";
import type { Notices } from "../session/notices";
import { loadPart } from "../session/parts";
import { reportHtml } from "../session/saved-report";
import type { SessionState } from "../session/session";
import { Select } from "../widgets/layout";
import { isIn } from "./common";
import { useReport } from "./context";
import { ExportDialog } from "./export-dialog";
import { fullRankName } from "./names";
import type { Timeline } from "./timeline";

interface ActionsProps {
  json: string;
  origin: SessionState["origin"];
  canSaveHtml: boolean;
  exporter: Exporter;
  notices: Notices;
  timeline: Timeline;
}

export function Actions({ json, origin, canSaveHtml, exporter, notices, timeline }: ActionsProps) {
  const { report, job, scope } = useReport();
  const [isExporting, setIsExporting] = useState(false);
  const [choice, setChoice] = useState<Rank | "all" | null>(null);
  const linked = report.ranks.filter(
    (rank) => rank.host_file !== null && rank.device_file !== null,
  );
  const traced = report.ranks.filter((rank) => rank.device_file !== null);
  const chosen = choice ?? linked[0];
  const shownScope = traced.find(isIn(scope ?? undefined)) ?? traced[0];

  const downloadLinked = () => {
    const ranks = chosen === "all" || !chosen ? linked : [chosen];
    if (job) exporter.download(job, { format: "json", ids: ranks.map(({ id }) => id) });
  };
  const saveHtml = () =>
    loadPart("viewer").then(
      (viewer) => saveBlob("traceweld-report.html", reportHtml(viewer, json)),
      (error: unknown) => notices.showError(error),
    );

  return (
    <div class="actions">
      <div class="row">
        {job && shownScope && (
          <button
            class="primary"
            onClick={() => timeline.openScope(shownScope) || setIsExporting(true)}
          >
            Open in Perfetto
          </button>
        )}
        {job && chosen && (
          <span class="joined">
            <button onClick={downloadLinked}>Download linked trace</button>
            <Select<Rank | "all">
              label="Rank to download"
              hideLabel
              items={linked.length > 1 ? [...linked, "all"] : linked}
              chosen={chosen}
              nameOf={(item) => (item === "all" ? "All ranks (zip)" : fullRankName(report, item))}
              onChoose={setChoice}
            />
          </span>
        )}
        {job && report.runs.length > 0 && (
          <button onClick={() => setIsExporting(true)}>Export…</button>
        )}
        {origin === "saved" && (
          <span class="muted">
            A saved report. Exports and timelines need the traces themselves.
          </span>
        )}
      </div>
      <div class="row">
        <button
          title="As JSON"
          onClick={() =>
            saveBlob("traceweld-report.json", new Blob([json], { type: "application/json" }))
          }
        >
          Save report
        </button>
        {canSaveHtml && (
          <button title="One file that opens offline" onClick={() => void saveHtml()}>
            Save as HTML
          </button>
        )}
      </div>
      {job && isExporting && (
        <ExportDialog job={job} exporter={exporter} onClose={() => setIsExporting(false)} />
      )}
    </div>
  );
}
