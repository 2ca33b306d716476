/** One training step of a tensor-parallel transformer, as the operators that it calls. */
import * as op from "./operators.ts";
import { Random } from "./random.ts";
import { tensor } from "./values.ts";
import type { Rank } from "./workloads.ts";

export interface Model {
  forward: op.Operator[];
  /** Runs on the autograd thread. */
  backward: op.Operator[];
  update: op.Operator[];
}

const TOKENS = 2048;

function evaluate(name: string, children: op.Operator[], rest?: Partial<op.Operator>): op.Operator {
  const node = { name, inputs: [tensor([TOKENS])], children, ...rest };
  return { name: `autograd::engine::evaluate_function: ${name}`, children: [node] };
}

class ModelBuilder {
  readonly forward: op.Operator[] = [];
  readonly backward: op.Operator[] = [];
  readonly parameters: op.Shape[] = [];

  differentiable(forward: op.Operator, name: string, gradient: op.Operator[]): void {
    this.forward.push({ ...forward, flow: "forward" });
    this.backward.push(evaluate(name, gradient, { flow: "backward" }));
  }

  linear(inner: number, columns: number): void {
    for (const shape of [[columns, inner], [columns]]) {
      this.parameters.push(shape);
      this.backward.push(evaluate("torch::autograd::AccumulateGrad", [op.detach(shape)]));
    }
    const gradient = op.linearGradient(TOKENS, inner, columns);
    this.differentiable(op.linear(TOKENS, inner, columns), "AddmmBackward0", gradient);
  }

  activation(name: string, backwardName: string, shape: op.Shape): void {
    const gradient = [op.unary(`${name}_backward`, shape)];
    this.differentiable(op.unary(name, shape), backwardName, gradient);
  }

  /** Normalise, widen, apply `middle`, narrow, reduce across ranks and add the residual. */
  block(width: number, widened: number, reduce: op.Operator[], middle: () => void): void {
    const hidden = [TOKENS, width];
    this.activation("native_layer_norm", "NativeLayerNormBackward0", hidden);
    if (reduce.length > 0) this.backward.push(evaluate("_CopyToParallelRegionBackward", reduce));
    this.linear(width, widened);
    middle();
    this.linear(widened, width);
    this.forward.push(...reduce);
    this.activation("native_dropout", "NativeDropoutBackward0", hidden);
    this.differentiable(op.add("add", hidden), "AddBackward0", []);
  }

  layer(width: number, reduce: op.Operator[]): void {
    const heads = [TOKENS, width / 64, 64];
    this.block(width, 3 * width, reduce, () => {
      for (let part = 0; part < 3; part++) {
        this.differentiable(op.view(heads), "ViewBackward0", [op.reshape(heads)]);
        this.differentiable(op.transpose(heads), "TransposeBackward0", [op.transpose(heads)]);
      }
      this.activation("_softmax", "SoftmaxBackward0", heads);
    });
    this.block(width, 4 * width, reduce, () => {
      this.activation("gelu", "GeluBackward0", [TOKENS, 4 * width]);
    });
  }
}

export function buildModel({ seed, layers, rank, worldSize }: Rank): Model {
  const random = new Random(seed);
  const builder = new ModelBuilder();
  for (let layer = 0; layer < layers; layer++) {
    const width = 128 * random.between(4, 16);
    builder.layer(width, worldSize > 1 ? [op.allReduce([TOKENS, width], rank, worldSize)] : []);
  }
  const loading: op.Operator = {
    name: "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__",
    annotation: true,
    waitsFor: "data",
  };
  const optimizer: op.Operator = {
    name: "Optimizer.step#Adam.step",
    annotation: true,
    children: builder.parameters.flatMap((shape) => [
      op.resultType(shape),
      op.resultType(shape),
      op.add("add_", shape),
    ]),
  };
  return {
    forward: [loading, op.upload([TOKENS]), op.zero([TOKENS]), ...builder.forward],
    backward: builder.backward.toReversed(),
    update: [optimizer, op.item()],
  };
}
