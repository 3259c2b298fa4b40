// Renders Markdown as elements. Users' text only ever becomes text nodes: HTML is shown as it was typed, and an image
// becomes a link.

import { Lexer, type MarkedToken, type Token } from 'marked';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';

import { coloured } from './code';

interface Props {
  text: string;
  /** The names to highlight where they follow an `@`. */
  mentions?: string[];
  tabIndex?: number;
}

/** Longer text is not parsed, because the parser takes more than linear time. Few messages reach a tenth of this. */
const MAX_PARSED_CHARS = 10_000;

export function marking(text: string, parts: string[]): ComponentChildren {
  if (!parts.length) return text;
  const escaped = parts
    .toSorted((a, b) => b.length - a.length)
    .map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return text
    .split(new RegExp(`(${escaped.join('|')})`, 'iu'))
    .map((part, at) => (at % 2 ? <mark>{part}</mark> : part));
}

function parse(text: string): Token[] | undefined {
  try {
    return text.length > MAX_PARSED_CHARS ? undefined : Lexer.lex(text, { gfm: true, breaks: true });
  } catch {
    // The text is nested so deeply that the parser ran out of stack.
    return undefined;
  }
}

export function Markdown({ text, mentions = [], tabIndex }: Props): VNode {
  const tokens = useMemo(() => parse(text), [text]);
  const marked = mentions.flatMap((name) => [`@${name}`, `＠${name}`]);
  const all = (children: Token[]): ComponentChildren => children.map((child) => one(child as MarkedToken));
  const one = (token: MarkedToken): ComponentChildren => {
    switch (token.type) {
      case 'space':
        return null;
      case 'paragraph':
        return <p>{all(token.tokens)}</p>;
      case 'heading':
        return <p class="heading">{all(token.tokens)}</p>;
      case 'blockquote':
        return <blockquote>{all(token.tokens)}</blockquote>;
      case 'code':
        return <pre>{coloured(token.text, token.lang?.split(/\s/)[0])}</pre>;
      case 'list': {
        const items = token.items.map((item) => <li>{all(item.tokens)}</li>);
        return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
      }
      case 'table':
        return (
          <table>
            <tr>
              {token.header.map((cell) => (
                <th>{all(cell.tokens)}</th>
              ))}
            </tr>
            {token.rows.map((row) => (
              <tr>
                {row.map((cell) => (
                  <td>{all(cell.tokens)}</td>
                ))}
              </tr>
            ))}
          </table>
        );
      case 'hr':
        return <hr />;
      case 'br':
        return <br />;
      case 'strong':
        return <strong>{all(token.tokens)}</strong>;
      case 'em':
        return <em>{all(token.tokens)}</em>;
      case 'del':
        return <del>{all(token.tokens)}</del>;
      case 'codespan':
        return <code>{token.text}</code>;
      case 'link':
      case 'image':
        if (!/^(https?:\/\/|mailto:)/i.test(token.href)) return token.raw;
        return (
          <a href={token.href} title={token.href} target="_blank" rel="noopener noreferrer" tabIndex={tabIndex}>
            {token.text ? all(token.tokens) : token.href}
          </a>
        );
      case 'escape':
        return token.text;
      case 'text':
        return token.tokens ? all(token.tokens) : marking(token.text, marked);
      default:
        return marking(token.raw, marked);
    }
  };
  return <div class="text">{tokens ? all(tokens) : marking(text, marked)}</div>;
}
