// The split of a rank's or a step's time, on the GPU or, where there is none, on the host.
import type { DeviceTime, HostTime, Rank, Step } from "../api/report";
import type { Series } from "../widgets/charts";
import { type Column, microseconds } from "../widgets/columns";

export type Side = "device_time" | "host_time";

interface Timed {
  device_time?: DeviceTime | null;
  host_time?: HostTime | null;
}

/** A rank with the time of its steps in place of its whole trace's, which older reports lack. */
export function inSteps(rank: Rank): Rank {
  const steps = rank.step_time;
  if (!steps) return rank;
  return { ...rank, device_time: steps.device_time, host_time: steps.host_time };
}

export function takenSteps(rank: Rank): Step[] {
  return rank.steps.filter(({ leftover }) => !leftover);
}

export function sideOf(entries: Timed[]): Side {
  return entries.some(({ device_time }) => device_time) ? "device_time" : "host_time";
}

/** Parts that fill the span. Copies that overlap other work are in `memory_us`, but not here. */
export function breakdownOf(entries: Timed[], side: Side): Series[] {
  const copiesAlone = ({ device_time: time }: Timed) =>
    time &&
    Math.max(
      0,
      Math.round(time.span_us - time.idle_us - time.compute_us - time.exposed_communication_us),
    );
  return [
    { name: "Compute", colour: "blue", values: entries.map((entry) => entry[side]?.compute_us) },
    { name: "Copies alone", colour: "green", values: entries.map(copiesAlone) },
    {
      name: "Exposed communication",
      colour: "orange",
      values: entries.map((entry) => entry[side]?.exposed_communication_us),
    },
    { name: "Idle", colour: "grey", values: entries.map((entry) => entry[side]?.idle_us) },
  ];
}

export function breakdownColumns<Row extends Timed>(side: Side): Column<Row>[] {
  return [
    microseconds("Compute", (row) => row[side]?.compute_us),
    microseconds("Communication", (row) => row[side]?.communication_us),
    microseconds("Exposed", (row) => row[side]?.exposed_communication_us),
    microseconds("Copies", (row) => row.device_time?.memory_us),
    microseconds("Idle", (row) => row[side]?.idle_us),
  ];
}
