// What calls for the person's attention. `wit/marks.wit` describes each field.

import type { BoardItem } from './types';

export type Mark = 'question' | 'action' | 'stuck' | 'waiting';

export interface MarkedItem {
  key: string;
  mark: Mark;
  needsYou: boolean;
  item: BoardItem;
}

export interface RoomMarks {
  roomName: string;
  lastSeq: number;
  unread: number[];
  hasMore: boolean;
  mentions: number[];
  moreStuck: number;
}

export interface Marks {
  items: MarkedItem[];
  rooms: RoomMarks[];
}
