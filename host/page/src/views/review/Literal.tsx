import type { VNode } from 'preact';

import { coloured } from '../../text/code';

const FIRST_PICTURE = 0x2400;
/** All control characters but the tab. */
const CONTROLS = /[^\t -\uffff]/g;

/** A file's name or one of its lines. Any control character in it is drawn as its picture, such as ␍. */
export function Literal({ text, language }: { text: string; language?: string }): VNode {
  const picture = (control: string): string => String.fromCharCode(FIRST_PICTURE + control.charCodeAt(0));
  return <>{coloured(text.replace(CONTROLS, picture), language)}</>;
}
