// Builds a .vsix with the server inside: npm run package -- SERVER [--target PLATFORM] [--out FILE] [--notices FOLDER]

import { copyFileSync, cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

import { notices } from "./notices.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    target: { type: "string", default: `${process.platform}-${process.arch}` },
    out: { type: "string" },
    // Those of the server, as a release archive has them.
    notices: { type: "string" },
  },
});
if (positionals.length !== 1) {
  throw new Error("Name the tfcond program to put in the package.");
}
const server = resolve(positionals[0]);

rmSync("server", { recursive: true, force: true });
mkdirSync("server/notices", { recursive: true });
copyFileSync(server, join("server", basename(server)));
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  copyFileSync(join("../..", licence), join("server", licence));
}
writeFileSync("server/notices/npm-packages.txt", notices());
if (values.notices) {
  cpSync(values.notices, "server/notices", { recursive: true });
}

await build({
  entryPoints: ["src/extension.ts"],
  outdir: "dist",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});
await createVSIX({
  target: values.target,
  packagePath: values.out,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
