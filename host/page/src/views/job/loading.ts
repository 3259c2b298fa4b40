import type { JobOverview } from '../../server/job';
import { type Loaded, useLive } from '../../state/loading';
import { useStore } from '../../state/store';
import { useRoom } from '../room';

/** Time passes and agents act without a line in the room, so no event tells of that. */
const REFRESH_MS = 2000;

export function useOverview(): Loaded<JobOverview> {
  const [{ client }, { room }] = [useStore(), useRoom()];
  return useLive(room.name, () => client.get<JobOverview>(`overview/${room.name}`), REFRESH_MS);
}
