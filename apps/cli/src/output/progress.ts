import { MEGABYTE } from '@crowsnest/contracts';
import { formatNumber } from './print';

/** Shows progress on standard error. A terminal gets one line that is redrawn; anything else gets occasional lines. */
export class Progress {
  private shown = '';

  constructor(private readonly unit: string) {}

  show(done: number, total: number): void {
    const step = process.stderr.isTTY ? 1 : 10;
    this.write(`${step * Math.floor((100 * done) / total / step)}% of ${formatNumber(total)} ${this.unit}`);
  }

  /** For when the total is not known. */
  showBytes(bytes: number): void {
    const step = process.stderr.isTTY ? 1 : 10;
    this.write(`${formatNumber(step * Math.floor(bytes / MEGABYTE / step))} MB ${this.unit}`);
  }

  private write(text: string): void {
    if (text === this.shown) return;
    // On a terminal, the cursor goes back up over the line before.
    process.stderr.write(`${process.stderr.isTTY && this.shown ? '\x1b[F' : ''}${text}\n`);
    this.shown = text;
  }
}
