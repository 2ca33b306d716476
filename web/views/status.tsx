// Progress and messages.
import { useState } from "preact/hooks";
import type { Progress } from "../api/types";
import type { Exporter } from "../session/exporter";
import type { Notices } from "../session/notices";
import type { Activity } from "../session/session";
import { formatBytes, formatRate, formatSeconds, outOf } from "../widgets/format";
import { useObserved } from "../widgets/hooks";

const LISTED_FILES = 8;
const STATE_ORDER = { reading: 0, waiting: 1, done: 2 };

export function NoticeList({ notices }: { notices: Notices }) {
  return (
    <>
      {useObserved(notices).list.map((notice) => (
        <div
          class="notice"
          data-tone={notice.severity}
          role={notice.severity === "note" ? "status" : "alert"}
        >
          <span>{notice.text}</span>
          {notice.action && <button onClick={notice.action.run}>{notice.action.label}</button>}
          <button class="quiet" aria-label="Dismiss" onClick={() => notices.dismiss(notice)}>
            ✕
          </button>
        </div>
      ))}
    </>
  );
}

export function TransferList({ exporter }: { exporter: Exporter }) {
  return (
    <>
      {useObserved(exporter).transfers.map(({ label, bytes, estimatedBytes, controller }) => (
        <div class="panel">
          <Bar
            title={label}
            detail={`${formatBytes(bytes)} of about ${formatBytes(Math.max(bytes, estimatedBytes))}`}
            share={bytes / Math.max(estimatedBytes, 1)}
            onCancel={() => controller.abort()}
          />
        </div>
      ))}
    </>
  );
}

export function ActivityPanel({
  activity,
  onCancel,
}: {
  activity: Activity;
  onCancel: () => void;
}) {
  const progress = activity.stage === "analysing" ? activity.progress : null;
  const received =
    activity.stage === "gathering" && activity.bytes > 0 ? formatBytes(activity.bytes) : "";
  const pace = usePace(progress?.phase);

  return (
    <div class="panel">
      <Bar
        title={progress ? titleOf(progress) : received ? "Fetching the files" : "Opening the files"}
        detail={progress ? pace("", progress) : received}
        share={progress ? progress.bytesRead / Math.max(progress.bytesTotal, 1) : undefined}
        onCancel={onCancel}
      />
      {progress && (
        <ul class="file-progress">
          {listedFiles(progress).map((file) => (
            <li>
              <span title={file.name}>{file.name}</span>
              <progress
                aria-label={file.name}
                value={file.state === "done" ? 1 : file.bytesRead / Math.max(file.bytesTotal, 1)}
              />
              <span class="muted">
                {file.state === "reading" ? pace(file.name, file) : file.state}
              </span>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

function titleOf({ phase, files }: Progress): string {
  const done = files.filter(({ state }) => state === "done").length;
  if (phase === "scanning") return "Finding traces and logs";
  return done === files.length
    ? "Writing the report"
    : `Reading: ${outOf(done, files.length)} files done`;
}

function listedFiles({ files }: Progress) {
  if (files.length <= LISTED_FILES) return files;
  return files
    .toSorted((a, b) => STATE_ORDER[a.state] - STATE_ORDER[b.state])
    .slice(0, LISTED_FILES);
}

/** Gives the speed and time left of whatever a key names, measured from when it was first seen. */
function usePace(phase: string | undefined) {
  const [starts] = useState(() => new Map<string, { at: number; bytes: number }>());
  return (key: string, { bytesRead, bytesTotal }: { bytesRead: number; bytesTotal: number }) => {
    const now = performance.now();
    const known = starts.get(`${phase} ${key}`);
    const start = known && known.bytes <= bytesRead ? known : { at: now, bytes: bytesRead };
    starts.set(`${phase} ${key}`, start);
    const amount = `${formatBytes(bytesRead)} of ${formatBytes(bytesTotal)}`;
    if (now - start.at < 200 || bytesRead === start.bytes) return amount;
    const rate = ((bytesRead - start.bytes) / (now - start.at)) * 1000;
    const left = Math.max(1, Math.ceil((bytesTotal - bytesRead) / rate));
    return `${amount} · ${formatRate(rate)} · ${formatSeconds(left)} left`;
  };
}

function Bar(props: { title: string; detail: string; share?: number; onCancel: () => void }) {
  return (
    <div class="bar">
      <strong>{props.title}</strong>
      <span class="muted">{props.detail}</span>
      <button onClick={props.onCancel}>Cancel</button>
      {props.share === undefined ? (
        <progress key="unknown" aria-label={props.title} />
      ) : (
        <progress key="known" aria-label={props.title} value={props.share} />
      )}
    </div>
  );
}
