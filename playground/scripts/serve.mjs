// Serves `dist` to this computer alone.

import { join } from "node:path";

import { context } from "esbuild";

const server = await context({ logLevel: "silent" });
const wanted = process.env.PORT ? { port: Number(process.env.PORT) } : {};
const { port } = await server.serve({ servedir: join(import.meta.dirname, "../dist"), host: "127.0.0.1", ...wanted });
console.log(`The playground is at http://127.0.0.1:${port}/ (Ctrl+C stops it)`);
