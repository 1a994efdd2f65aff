import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const NOTICE = /^(licen[cs]e|copying|notice|thirdpartynotices)/i;

/** It goes by the lock file and not by what esbuild reads, since some packages come bundled in others. */
export function notices() {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  const folders = Object.keys(packages).filter((folder) => folder !== "" && !packages[folder].dev);
  return ["The extension contains the following npm packages.\n", ...folders.map(noticesOf)].join("\n");
}

function noticesOf(folder) {
  const read = (file) => readFileSync(join(folder, file), "utf8");
  const { name, version, license } = JSON.parse(read("package.json"));
  const files = readdirSync(folder).filter((file) => NOTICE.test(file));
  if (files.length === 0) {
    throw new Error(`${name} has no licence file.`);
  }
  return [`======== ${name} ${version}: ${license} ========\n`, ...files.map(read)].join("\n");
}
