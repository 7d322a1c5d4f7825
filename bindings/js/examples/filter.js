// Takes a terminal's replies out of standard input, and writes the rest to standard output.

import { pipeline } from "node:stream/promises";
import { ReplyFilter } from "ttysieve";
import { toNodeStream } from "ttysieve/node";

await pipeline(process.stdin, toNodeStream(new ReplyFilter()), process.stdout);
