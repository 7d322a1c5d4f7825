// @ts-check
// Usage: node compare.mjs LATE_VIEWERS FOLDER COUNT
// Shows each recording to one xterm.js, and what a hub sends each late viewer to another.

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import unicode11 from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';

/** @typedef {import('@xterm/headless').IBufferCell} Cell */

class Terminal {
  title = '';

  /** @param {{cols: number, rows: number}} size */
  constructor({ cols, rows }) {
    this.xterm = new xterm.Terminal({ cols, rows, allowProposedApi: true, logLevel: 'off' });
    this.xterm.loadAddon(new unicode11.Unicode11Addon());
    this.xterm.unicode.activeVersion = '11';
    this.xterm.onTitleChange(title => (this.title = title));
  }

  /** @param {Uint8Array} bytes @returns {Promise<void>} */
  write(bytes) {
    return new Promise(resolve => this.xterm.write(bytes, resolve));
  }

  /** All that can be seen of it, as lines of text. @returns {string[]} */
  describe() {
    const { active, normal } = this.xterm.buffer;
    const facts = [
      `title ${this.title}`,
      `modes ${JSON.stringify(this.xterm.modes)}`,
      `cursor ${active.cursorX},${active.cursorY} on the ${active.type} screen`,
    ];
    for (const buffer of new Set([active, normal])) {
      for (let y = buffer.length - 1; y >= 0; y--) {
        const line = buffer.getLine(y);
        const cell = buffer.getNullCell();
        let text = '';
        let pen = '';
        for (let x = 0; x < this.xterm.cols; x++) {
          line?.getCell(x, cell);
          const next = cell.getWidth() > 0 ? looks(cell) : pen;
          text += next === pen ? '' : `<${(pen = next)}>`;
          text += cell.getChars() || ' '.repeat(cell.getWidth());
        }
        // What the oldest row continued may be gone.
        const start = y > 0 && line?.isWrapped ? 'continues' : 'has';
        facts.push(`${buffer.type} row ${y - buffer.baseY} ${start} ${text.trimEnd()}`);
      }
    }
    return facts;
  }
}

/** A cell's attributes. A blank shows only its background and lines. @param {Cell} cell */
function looks(cell) {
  if (cell.isAttributeDefault()) return '';
  const lines = [cell.isInverse(), cell.isUnderline(), cell.isStrikethrough(), cell.isOverline()];
  const font = [cell.isBold(), cell.isDim(), cell.isItalic(), cell.isBlink(), cell.isInvisible()];
  const hasInk = cell.getCode() > 32 || lines.some(Boolean);
  const parts = [
    hasInk && !cell.isFgDefault() && `fg${cell.isFgRGB() ? '#' : ''}${cell.getFgColor()}`,
    !cell.isBgDefault() && `bg${cell.isBgRGB() ? '#' : ''}${cell.getBgColor()}`,
    ...[...lines, ...font].map((isOn, index) => hasInk && isOn && 'rusobdikh'[index]),
  ];
  return parts.filter(Boolean).join(' ');
}

const [lateViewers, folder, count] = process.argv.slice(2);
let [checks, faults] = [0, 0];
for (const row of readFileSync(`${folder}/index.jsonl`, 'utf8').trim().split('\n')) {
  /** @type {{name: string, cols: number, rows: number}} */
  const recording = JSON.parse(row);
  const input = gunzipSync(readFileSync(`${folder}/${recording.name}.bin.gz`));
  const args = [`${recording.cols}`, `${recording.rows}`, count];
  const steps = execFileSync(lateViewers, args, { input, maxBuffer: Infinity, encoding: 'utf8' });
  const early = new Terminal(recording);
  let [late, shown, wanted] = [early, 0, early.describe()];
  for (const [moment, end, sent] of steps.split('\n').slice(0, -1).map(step => step.split(' '))) {
    if (Number(end) > shown) {
      await early.write(input.subarray(shown, (shown = Number(end))));
      wanted = early.describe();
    }
    if (moment === 'join') late = new Terminal(recording);
    await late.write(Buffer.from(sent, 'hex'));
    const seen = late.describe();
    const at = [...wanted, undefined].findIndex((fact, index) => fact !== seen[index]);
    checks++;
    if (at >= 0) {
      faults++;
      console.error(`${recording.name}, ${moment} at byte ${end}:`);
      console.error(`  early: ${wanted[at]}\n  late:  ${seen[at]}`);
    }
  }
}
console.log(`A late terminal equals an early one in ${checks - faults} of ${checks} comparisons.`);
process.exitCode = checks > 0 && faults === 0 ? 0 : 1;
