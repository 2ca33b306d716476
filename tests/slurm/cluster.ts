// A one-node Slurm of its own, with a private key, that listens on loopback only.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { run, scratch } from "../node/support.ts";

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

export async function waitUntil(what, isSo) {
  for (const deadline = Date.now() + 180_000; !isSo(); await sleep(200)) {
    if (Date.now() > deadline) throw new Error(`gave up waiting until ${what}`);
  }
}

function configuration(folder, controllerPort, nodePort) {
  return `ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=${controllerPort}
SlurmdPort=${nodePort}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=${folder}/munge.socket
SlurmUser=root
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/spool
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=localhost Default=YES
`;
}

/** Needs root. Returns the environment for its clients; the daemons end with the test. */
export async function startCluster(context) {
  const folder = scratch();
  const env = { ...process.env, SLURM_CONF: join(folder, "slurm.conf") };
  // munged insists that anyone can reach its socket.
  for (const path of [folder, dirname(folder)]) fs.chmodSync(path, 0o755);
  fs.writeFileSync(env.SLURM_CONF, configuration(folder, ...(await freePorts(2))));
  fs.writeFileSync(join(folder, "munge.key"), randomBytes(128), { mode: 0o600 });

  // Slurm binds to the address of the host's name, so each daemon is told that it is localhost.
  const start = (...command) => {
    const words = ["--uts", "sh", "-c", 'hostname localhost && exec "$@"', "sh", ...command];
    const log = fs.openSync(join(folder, `${command[0]}.log`), "w");
    const daemon = spawn("unshare", words, { env, stdio: ["ignore", log, log] });
    const ended = once(daemon, "exit");
    context.after(() => (daemon.kill(), ended));
  };
  const inFolder = ["key", "pid", "seed"].map((name) => `--${name}-file=${folder}/munge.${name}`);
  start("munged", "--foreground", `--socket=${folder}/munge.socket`, ...inFolder);
  await waitUntil("munged listens", () => fs.existsSync(join(folder, "munge.socket")));
  start("slurmctld", "-D");
  start("slurmd", "-D");
  await waitUntil(
    "the node is idle",
    () => run(["sinfo", "--noheader", "--format=%t"], { env }).stdout.trim() === "idle",
  );
  return env;
}
