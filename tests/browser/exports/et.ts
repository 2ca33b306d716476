import { readFileSync } from "node:fs";
import protobuf from "protobufjs";

// The fields of Chakra's schema that the tests look at.
const schema = protobuf.parse(`
  syntax = "proto3";
  message Attribute {
    string name = 1;
    oneof value { double real = 3; int32 small = 7; int64 large = 9; uint64 count = 13;
                  bool flag = 27; string text = 29; }
  }
  message Metadata { string version = 1; repeated Attribute attributes = 2; }
  message Node {
    uint64 id = 1; string name = 2; int32 type = 3;
    repeated uint64 parents = 4; repeated uint64 dependencies = 5;
    uint64 start = 6; uint64 duration = 7; repeated Attribute attributes = 10;
  }`).root;

type Value = number | boolean | string;
type Attribute = Record<string, Value> & { name: string; value: string };

export interface EtNode {
  id: number;
  name: string;
  type: number;
  parents: number[];
  dependencies: number[];
  start: number;
  duration: number;
  attributes: Record<string, Value | undefined>;
}

export function readEt(path: string): EtNode[] {
  const reader = protobuf.Reader.create(readFileSync(path));
  const type = schema.lookupType("Node");
  schema.lookupType("Metadata").decodeDelimited(reader);
  const nodes: EtNode[] = [];
  while (reader.pos < reader.len) {
    const options = { longs: Number, defaults: true, oneofs: true };
    const node = type.toObject(type.decodeDelimited(reader), options);
    const attributes = (node.attributes as Attribute[]).map((a) => [a.name, a[a.value]] as const);
    nodes.push({ ...(node as EtNode), attributes: Object.fromEntries(attributes) });
  }
  return nodes;
}

/** The longest path. Throws on an unknown id, a repeated id or a cycle. */
export function scheduledLength(nodes: EtNode[]): number {
  const ends = new Map<number, number>();
  let length = 0;
  for (const node of nodes) {
    if (ends.has(node.id)) throw new Error(`two nodes have id ${String(node.id)}`);
    let start = 0;
    for (const id of [...node.parents, ...node.dependencies]) {
      const end = ends.get(id);
      if (end === undefined) throw new Error(`${node.name} needs ${String(id)}, not seen so far`);
      start = Math.max(start, end);
    }
    ends.set(node.id, start + node.duration);
    length = Math.max(length, start + node.duration);
  }
  return length;
}

export function measuredLength(nodes: EtNode[]): number {
  const start = Math.min(...nodes.map((node) => node.start));
  return Math.max(...nodes.map((node) => node.start + node.duration)) - start;
}
