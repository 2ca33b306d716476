import { useEffect, useMemo, useState } from "preact/hooks";
import type { Rank } from "../api/report";
import type { ExportInfo, ExportOptions, Job } from "../api/types";
import type { Exporter } from "../session/exporter";
import { messageOf } from "../session/notices";
import type { ScopeEntry } from "../session/scopes";
import { formatBytes, plural } from "../widgets/format";
import { Checkbox, Dialog } from "../widgets/layout";
import { formatRanges, parseRanges, sortedDistinct } from "../widgets/ranges";
import { takenSteps } from "./breakdown";
import { useReport } from "./context";
import { rankList } from "./names";
import { RunPicker } from "./scope";
import { PERFETTO_BYTES, PERFETTO_RANKS } from "./timeline";

type Format = ExportOptions["format"] | "csv";

const FORMATS: [Format, name: string, about: string][] = [
  ["perfetto", "Perfetto trace", "the ranks on one timeline"],
  ["json", "Linked trace", "JSON that Chakra’s converter reads"],
  ["et", "Chakra .et", "for ASTRA-sim and other simulators"],
  ["events", "Device events", "one CSV row for each kernel and copy, for pandas"],
  ["csv", "CSV tables", "every row of every table, in a zip"],
];

type Need = [what: string, isMet: (rank: Rank) => boolean];
const HOST_TRACE: Need = ["a host trace", (rank) => rank.host_file !== null];
const NEEDS: Record<ExportOptions["format"], Need> = {
  perfetto: ["a Kineto trace", (rank) => rank.device_file !== null],
  json: HOST_TRACE,
  et: HOST_TRACE,
  events: ["a Kineto trace with kernels or copies", (rank) => rank.link.device_ops > 0],
};

interface Choices {
  format: Format;
  ranks: string;
  steps: string;
  pythonFrames: boolean;
  gzip: boolean;
}

interface ExportDialogProps {
  job: Job;
  exporter: Exporter;
  /** The user asked for Perfetto, and the choice is too large to go there unasked. */
  isForPerfetto: boolean;
  onClose: () => void;
}

export function ExportDialog({ job, exporter, isForPerfetto, onClose }: ExportDialogProps) {
  const { scope, rank, report } = useReport();
  // Only the page's choice can name a rank that has no number.
  const ranks = rank?.rank === null ? [rank] : scope.ranks;
  const hasTimes =
    ranks.some(({ device_file }) => device_file) ||
    report.checkpoints.some(({ run }) => run === scope.run);
  const firstRanges = { ranks: ranks.length > 1 ? String(rank?.rank ?? "") : "", steps: "" };
  const [typed, setTyped] = useState<Choices & { scope: ScopeEntry }>({
    format: hasTimes ? "perfetto" : ranks.length > 0 ? "json" : "csv",
    ...firstRanges,
    pythonFrames: true,
    gzip: false,
    scope,
  });
  // Ranks and steps mean nothing in another run or window.
  const choices = typed.scope === scope ? typed : { ...typed, ...firstRanges, scope };
  const change = (part: Partial<Choices>) => setTyped({ ...choices, ...part });
  const { format } = choices;
  const options = format === "csv" ? null : optionsFor({ ...choices, format }, scope.run, ranks);
  const plan = usePlan(job, options);
  const isReady = typeof options !== "string" && typeof plan !== "string";

  const finish = (how: "download" | "perfetto") => {
    if (typeof options === "string") return;
    if (!options) exporter.downloadCsv(job);
    else if (how === "download") exporter.download(job, options);
    else exporter.openInPerfetto(job, options);
    onClose();
  };
  const rangeField = (label: string, key: "ranks" | "steps", all: number[]) =>
    all.length > 1 && (
      <label class="field">
        {label}
        <input
          value={choices[key]}
          placeholder={`All: ${formatRanges(all)}`}
          onInput={(event) => change({ [key]: event.currentTarget.value })}
        />
      </label>
    );

  return (
    <Dialog title="Export" onClose={onClose}>
      {isForPerfetto && format === "perfetto" && (
        <p class="caveat">
          Nothing was opened yet:{" "}
          {!rank && ranks.length > PERFETTO_RANKS
            ? `${plural(ranks.length, "rank")} are hard to take in on one timeline`
            : "this trace may be more than Perfetto can hold"}
          . Choose some ranks or steps, or open it all the same.
        </p>
      )}
      <div role="radiogroup" aria-label="Format">
        {FORMATS.map(([value, name, about]) => (
          <label class="choice">
            <input
              type="radio"
              name="format"
              checked={format === value}
              onChange={() => change({ format: value })}
            />
            <span>
              {name} <span class="muted">· {about}</span>
            </span>
          </label>
        ))}
      </div>
      {format !== "csv" && (
        <div class="row">
          <RunPicker />
        </div>
      )}
      {format !== "csv" && (
        <div class="form">
          {rangeField(
            "Ranks",
            "ranks",
            ranks.flatMap(({ rank }) => rank ?? []),
          )}
          {format === "perfetto" && rangeField("Steps", "steps", stepsOf(ranks))}
        </div>
      )}
      {format === "perfetto" && ranks.length > 0 && (
        <Checkbox
          label="Python frames"
          checked={choices.pythonFrames}
          onChange={(pythonFrames) => change({ pythonFrames })}
        />
      )}
      {canCompress(format) && (
        <Checkbox
          label="Compress with gzip"
          checked={choices.gzip}
          onChange={(gzip) => change({ gzip })}
        />
      )}
      <p role="status" class={isReady ? "" : "problem"}>
        {typeof options === "string"
          ? options
          : typeof plan === "string"
            ? plan
            : options && plan && describePlan(plan, options, ranks)}
      </p>
      <div class="row">
        {format === "perfetto" && (
          <button class="primary" disabled={!isReady} onClick={() => finish("perfetto")}>
            Open in Perfetto
          </button>
        )}
        <button
          class={format === "perfetto" ? "" : "primary"}
          disabled={!isReady}
          onClick={() => finish("download")}
        >
          Download
        </button>
      </div>
    </Dialog>
  );
}

function canCompress(format: Format): boolean {
  return format === "json" || format === "events";
}

function stepsOf(ranks: Rank[]): number[] {
  return sortedDistinct(ranks.flatMap(takenSteps).map(({ step }) => step));
}

/** The options, or what is wrong with the choices. */
function optionsFor(
  choices: Choices & Pick<ExportOptions, "format">,
  run: number,
  ranks: Rank[],
): ExportOptions | string {
  const { format, pythonFrames } = choices;
  const isPerfetto = format === "perfetto";
  if (ranks.length === 0)
    return isPerfetto ? { format, run } : `This format needs ${NEEDS[format][0]}.`;
  const hasRank = parseRanges(choices.ranks);
  const hasStep = parseRanges(isPerfetto ? choices.steps : "");
  if (!hasRank || !hasStep) return "Give numbers and ranges, such as 0-3, 7.";
  const wanted = ranks.filter(({ rank }) => hasRank(rank));
  if (wanted.length === 0) return "None of these ranks has a trace here.";
  const [needs, isUsable] = NEEDS[format];
  const usable = wanted.filter(isUsable);
  // Perfetto can show a run's checkpoints without any rank.
  if (usable.length === 0 && !isPerfetto) return `This format needs ${needs}.`;
  // The others go along, so that the export itself says that it left them out.
  const ids = wanted.map(({ id }) => id);
  // Naming the run brings its groups file, also for one rank.
  if (format === "et") return { format, ids, run };
  if (!isPerfetto) return { format, ids, gzip: canCompress(format) && choices.gzip };
  if (!choices.steps.trim()) return { format, ids, pythonFrames };
  const steps = stepsOf(usable).filter(hasStep);
  return steps.length > 0
    ? { format, ids, steps, pythonFrames }
    : "None of these steps was recorded.";
}

/** The file that the options give, or why they give none. Null until that is known. */
export function usePlan(
  job: Job | null,
  options: ExportOptions | string | null,
): ExportInfo | string | null {
  const { report } = useReport();
  const key = useMemo(() => ({}), [report, JSON.stringify(options)]);
  const [answer, setAnswer] = useState<{ key: object; plan: ExportInfo | string } | null>(null);
  useEffect(() => {
    if (!options || typeof options === "string") return;
    void job
      ?.describeExport(options)
      .catch(messageOf)
      .then((plan) => setAnswer({ key, plan }));
  }, [job, key]);
  return answer?.key === key ? answer.plan : null;
}

function describePlan(
  { fileName, estimatedBytes }: ExportInfo,
  { format, ids }: ExportOptions,
  ranks: Rank[],
): string {
  const [needs, isUsable] = NEEDS[format];
  const chosen = new Set(ids);
  const leftOut = ranks.filter((rank) => chosen.has(rank.id) && !isUsable(rank));
  const count = chosen.size - leftOut.length;
  const size =
    `${fileName}: ${count > 0 ? plural(count, "rank") : "the checkpoints"}, about ${formatBytes(estimatedBytes)}.` +
    (leftOut.length > 0 ? ` Left out for lack of ${needs}: ${rankList(leftOut)}.` : "");
  return format === "perfetto" && estimatedBytes > PERFETTO_BYTES
    ? `${size} That may be more than Perfetto can open. Choose fewer ranks or steps, or leave out Python frames.`
    : size;
}
