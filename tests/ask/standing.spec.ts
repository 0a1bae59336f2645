import { Standing } from '../../src/run/inquiry/standing';
import { basisOf } from '../../src/verify/basis';

test('a verdict is stale while a revision has outdated a cell that it rests on', async () => {
  const cell = { id: 'a', type: 'code', source: '1', outputs: [], executionCount: 1 } as const;
  const basis = await basisOf({ fileHash: async () => '' }, [cell]);
  const around: any = { host: { notebook: { cell: () => cell } }, monitor: { everyWarning: [] } };
  const check: any = { kind: 'verification', outcomes: [{ basis, doubts: [], cellIds: ['a'] }] };
  const isStale = (outdated: string[]) =>
    (new Standing(around, {} as any, () => outdated).of(check) as any).outcomes[0].stale;
  expect([isStale(['b']), isStale(['a'])]).toEqual([false, true]);
});
