import { describe, expect, it } from 'vitest';
import { ChaosRun } from './chaos-run';
import { ClusterFaults } from './cluster-faults';
import { planFaults } from './fault-plan';

function planKinds(options) {
  const faults = new ClusterFaults(new ChaosRun(options.seed), { replicas: { services: {} } });
  const { withOneReplica, withTwoReplicas } = planFaults(faults, options);
  return [...withOneReplica, ...withTwoReplicas].flat().map(({ kind }) => kind);
}

describe("the plan of the chaos test's long mode", () => {
  it.each([1, 7, 40, 255])('has exactly %i faults', (faultCount) => {
    expect(planKinds({ seed: 3, faultCount })).toHaveLength(faultCount);
  });

  it('depends only on the seed, and has every kind of fault that the full run has', () => {
    const kinds = planKinds({ seed: 3, faultCount: 60 });
    expect(planKinds({ seed: 3, faultCount: 60 })).toEqual(kinds);
    expect(planKinds({ seed: 4, faultCount: 60 })).not.toEqual(kinds);
    expect(new Set(kinds)).toEqual(new Set(planKinds({ seed: 3 })));
  });
});
