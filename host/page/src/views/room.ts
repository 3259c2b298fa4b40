// What the views of one room share.

import { createContext } from 'preact';
import { useContext } from 'preact/hooks';

import type { Excerpt, Room, RoomState, User } from '../server/types';

export interface Surroundings extends RoomState {
  users: User[];
  claims: NonNullable<User['claims']>;
  requests: Excerpt[];
}

export const RoomContext = createContext<({ room: Room } & Partial<Surroundings>) | undefined>(undefined);

export function useRoom(): { room: Room } & Partial<Surroundings> {
  return useContext(RoomContext)!;
}
