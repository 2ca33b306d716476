import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { HOST, DEVICE, needsShared, ROOT, scratch, succeed } from "../node/support.ts";

test(
  "cmake --install gives the command, and a library that find_package finds",
  needsShared,
  () => {
    const [prefix, build] = [scratch(), scratch()];
    succeed(["cmake", "--install", join(ROOT, "build/native"), "--prefix", prefix]);
    assert.match(succeed([join(prefix, "bin/traceweld"), "--version"]), /^traceweld \d/);

    const source = join(import.meta.dirname, "consumer");
    const settings = [`-DCMAKE_PREFIX_PATH=${prefix}`, "-DCMAKE_CXX_COMPILER=clang++"];
    succeed(["cmake", "-G", "Ninja", "-S", source, "-B", build, ...settings]);
    succeed(["cmake", "--build", build]);
    const report = JSON.parse(succeed([join(build, "consumer"), HOST, DEVICE]));
    assert.equal(report.ranks[0].link.device_ops_linked, 245);
  },
);
