import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE = /^(licen[cs]e|copying|notice|thirdpartynotices)/i;

/** The licence notices of the npm packages that the `bundled` files are from. */
export function notices(bundled) {
  const folders = new Set(bundled.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  return ["The extension contains the following npm packages.\n", ...[...folders].sort().map(noticesOf)].join("\n");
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
