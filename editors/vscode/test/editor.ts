// VS Code as code-server, with the packaged extension installed, driven through Chromium.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";

import { chromium, type Page } from "playwright-core";

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.quickSuggestions": { other: "off" },
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
  "workbench.startupEditor": "none",
};

/** Opens `folder`, untrusted, until the end of the test. */
export async function openEditor(test: TestContext, vsix: string | string[], folder: string): Promise<Page> {
  const home = mkdtempSync(join(tmpdir(), "tfcond-code-"));
  mkdirSync(join(home, "User"));
  writeFileSync(join(home, "User", "settings.json"), JSON.stringify(SETTINGS));
  // Without a folder of its own, conda-forge's code-server keeps the extensions of every earlier test.
  const common = [`--user-data-dir=${home}`, `--extensions-dir=${join(home, "extensions")}`, `--config=${join(home, "config.yaml")}`];
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
  execFileSync("code-server", [...common, ...[vsix].flat().map((file) => `--install-extension=${file}`)], { env });

  const offline = ["--bind-addr=127.0.0.1:0", "--auth=none", "--disable-telemetry", "--disable-update-check"];
  const server = spawn("code-server", [...common, ...offline], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  test.after(async () => {
    // The whole group, so that the extension host and the language server end too.
    if (server.pid !== undefined) {
      process.kill(-server.pid, "SIGKILL");
    }
    await exited;
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  const address = await addressIn(server.stdout);

  const browser = await chromium.launch({
    executablePath: onPath("chromium"),
    args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  test.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1100, height: 640 } });
  page.setDefaultTimeout(120_000);
  await page.goto(`${address}?folder=${encodeURIComponent(folder)}`);
  return page;
}

export async function openFile(page: Page, name: string): Promise<void> {
  await page.getByRole("treeitem", { name }).first().dblclick();
  // The tooltip of this row would cover its neighbours.
  await page.mouse.move(0, 0);
  await page.locator(`.monaco-editor.focused[data-uri$="${name}"]`).waitFor();
}

export async function runCommand(page: Page, title: string): Promise<void> {
  // A pointer that rests on the list brings up a tooltip, which would take the click.
  await page.mouse.move(0, 0);
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(`>${title}`);
  await choose(page, title);
}

/** Takes the code action at the cursor that has this title. */
export async function takeAction(page: Page, title: string): Promise<void> {
  const action = page.locator(".action-widget").getByText(title);
  // VS Code's own search for the light bulb runs on a timer, and cancels one that was asked for and is still under way.
  for (let attempt = 0; attempt < 20 && !(await action.isVisible()); attempt++) {
    await page.keyboard.press("Control+Period");
    await action.waitFor({ timeout: 3000 }).catch(() => undefined);
  }
  await action.waitFor();
  await page.keyboard.press("Enter");
}

export async function choose(page: Page, label: string): Promise<void> {
  await page.locator(".quick-input-list .label-name").getByText(label, { exact: true }).first().click();
}

export async function moveCursor(page: Page, line: number, column: number): Promise<void> {
  await page.keyboard.press("Control+g");
  await page.locator(".quick-input-box input").fill(`:${String(line)}:${String(column)}`);
  await page.keyboard.press("Enter");
}

async function addressIn(log: NodeJS.ReadableStream): Promise<string> {
  for await (const line of createInterface(log)) {
    const address = /http:\/\/127\.0\.0\.1:\d+\//.exec(line);
    if (address) {
      return address[0];
    }
  }
  throw new Error("code-server did not start");
}

function onPath(program: string): string {
  const found = process.env.PATH?.split(delimiter).map((folder) => join(folder, program)).find(existsSync);
  if (!found) {
    throw new Error(`${program} is not on PATH`);
  }
  return found;
}
