import { SERVICE_NAMES } from '@crowsnest/contracts';
import { seededRandom, shuffled } from '@crowsnest/testing';
import { chunk } from 'es-toolkit';
import type { ChaosOptions, Fault } from './chaos-run';
import type { ClusterFaults, StopSignal } from './cluster-faults';
import { DYNAMO_FAULTS } from './dynamo-proxy';

/** Each inner list holds faults that are injected together. */
export interface FaultPlan {
  readonly withOneReplica: Fault[][];
  readonly withTwoReplicas: Fault[][];
}

const SIGNALS = ['SIGKILL', 'SIGTERM'] as const;
const STORES = ['PostgreSQL', 'Dynoxide'] as const;

export function planFaults(faults: ClusterFaults, { seed, isShort, faultCount }: ChaosOptions): FaultPlan {
  return faultCount ? planLongRun(faults, seed, faultCount) : planFixedRun(faults, seed, isShort);
}

function planFixedRun(faults: ClusterFaults, seed: number, isShort: boolean): FaultPlan {
  const random = seededRandom(seed);
  const getDownMs = (): number => (isShort ? 2_000 : 5_000 + 15_000 * random());
  const stopServices = (replicaCount: number): Fault[][] =>
    Array.from({ length: isShort ? 1 : 5 }, (_, round) =>
      shuffled(SERVICE_NAMES, seed + round).map((name) =>
        faults.stopService(
          name,
          (SERVICE_NAMES.indexOf(name) + round + replicaCount + seed) % 2 ? 'SIGTERM' : 'SIGKILL',
        ),
      ),
    ).flatMap((round) => (isShort ? [round] : oneByOne(round)));
  const brokerSignals: StopSignal[] = isShort ? ['SIGKILL'] : ['SIGKILL', 'SIGKILL', 'SIGKILL', 'SIGTERM'];
  return {
    withOneReplica: stopServices(1),
    withTwoReplicas: [
      ...oneByOne(DYNAMO_FAULTS.map((fault) => faults.disturbDynamo(fault, isShort ? 4 : 20))),
      ...stopServices(2),
      ...oneByOne([
        ...brokerSignals.map((signal) => faults.stopBroker(signal)),
        faults.freezeService('tickets'),
        ...STORES.map((store) => faults.killStore(store, getDownMs())),
        ...(isShort ? [] : [faults.killAllBrokers(getDownMs())]),
      ]),
    ],
  };
}

/** Draws rounds that each hold every kind of fault, in a random order. The last fault kills all brokers. */
function planLongRun(faults: ClusterFaults, seed: number, faultCount: number): FaultPlan {
  const random = seededRandom(seed);
  const shuffle = <T>(items: readonly T[]): T[] => shuffled(items, 1 + Math.floor(1e9 * random()));
  const getDownMs = (): number => 500 + 2_500 * random();
  const drawRound = (): Fault[][] =>
    shuffle([
      // Waiting for a killed consumer's session to end takes most of the time, so several services share one wait.
      ...SIGNALS.flatMap((signal) =>
        chunk(
          shuffle(SERVICE_NAMES).map((name) => faults.stopService(name, signal)),
          2 + Math.floor(3 * random()),
        ),
      ),
      ...oneByOne([
        ...shuffle(SERVICE_NAMES)
          .slice(0, 1)
          .map((name) => faults.freezeService(name)),
        ...SIGNALS.map((signal) => faults.stopBroker(signal)),
        ...STORES.map((store) => faults.killStore(store, getDownMs())),
        ...DYNAMO_FAULTS.map((fault) => faults.disturbDynamo(fault, 2)),
      ]),
    ]);

  const steps: Fault[][] = [];
  for (let remaining = faultCount - 1, round: Fault[][] = []; remaining > 0;) {
    if (round.length === 0) round = drawRound();
    const step = round.shift()?.slice(0, remaining) ?? [];
    steps.push(step);
    remaining -= step.length;
  }
  const withOneReplica = steps.splice(0, Math.floor(steps.length / 3));
  return { withOneReplica, withTwoReplicas: [...steps, [faults.killAllBrokers(getDownMs())]] };
}

function oneByOne(faults: readonly Fault[]): Fault[][] {
  return faults.map((fault) => [fault]);
}
