// Takes the README's pictures of docs/example: TFCOND_VSIX=tfcond.vsix npm run pictures

import assert from "node:assert/strict";
import { copyFileSync, cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { test } from "node:test";

import { createVSIX } from "@vscode/vsce";
import type { Page } from "playwright-core";

import { choose, moveCursor, openEditor, runCommand } from "./editor";

const vsix = process.env.TFCOND_VSIX;
assert(vsix, "TFCOND_VSIX must name the packaged extension");

/** Highlights as HashiCorp's extension does, and clears the window of what a picture does not need. */
const LOOKS = {
  publisher: "tfcond",
  name: "looks",
  version: "1.0.0",
  engines: { vscode: "^1.91.0" },
  files: ["*.json"],
  contributes: {
    languages: [
      { id: "terraform", extensions: [".tf", ".tfvars"] },
      { id: "hcl", extensions: [".hcl"] },
    ],
    grammars: [
      { language: "terraform", scopeName: "source.hcl.terraform", path: "terraform.json" },
      { language: "hcl", scopeName: "source.hcl", path: "hcl.json" },
    ],
    configurationDefaults: {
      "breadcrumbs.enabled": false,
      "editor.hover.above": false,
      "editor.inlayHints.maximumLength": 0,
      "editor.lightbulb.enabled": "off",
      "editor.minimap.enabled": false,
      "editor.occurrencesHighlight": "off",
      "editor.stickyScroll.enabled": false,
      "editor.scrollBeyondLastLine": false,
      "workbench.activityBar.location": "hidden",
    },
  },
};

async function packageLooks(cwd: string): Promise<string> {
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), JSON.stringify(LOOKS));
  for (const { path } of LOOKS.contributes.grammars) {
    copyFileSync(require.resolve(`tm-grammars/grammars/${path}`), join(cwd, path));
  }
  const packagePath = join(cwd, "looks.vsix");
  await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}

async function quickOpen(page: Page, path: string): Promise<void> {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(path);
  await choose(page, basename(path));
  await page.locator(`.monaco-editor.focused[data-uri$="${path}"]`).waitFor();
}

async function showHover(page: Page, line: number, column: number, hasText: string): Promise<void> {
  await moveCursor(page, line, column);
  await runCommand(page, "Show or Focus Hover");
  await page.locator(".monaco-hover:visible", { hasText }).waitFor();
}

/** Leaves out the title bar. */
async function take(page: Page, name: string): Promise<void> {
  await page.mouse.move(0, 0);
  const [title, size] = [await page.locator(".part.titlebar").boundingBox(), page.viewportSize()];
  assert(title && size);
  const clip = { x: 0, y: title.height, width: size.width, height: size.height - title.height };
  await page.screenshot({ path: `../../docs/pictures/${name}.png`, clip, animations: "disabled" });
}

void test("the README's pictures", async (context) => {
  const scratch = mkdtempSync(join(tmpdir(), "tfcond-pictures-"));
  context.after(() => {
    rmSync(scratch, { recursive: true });
  });
  const folder = join(scratch, "example");
  cpSync("../../docs/example", folder, { recursive: true });
  const page = await openEditor(context, [resolve(vsix), await packageLooks(join(scratch, "looks"))], folder);
  await page.locator(".statusbar-item", { hasText: "tfcond" }).waitFor();
  await runCommand(page, "Workspaces: Manage Workspace Trust");
  await page.getByRole("button", { name: /^Trust\b/ }).first().click();
  await page.getByText("You trust this folder").waitFor();
  await page.keyboard.press("Escape");
  await runCommand(page, "View: Close All Editors");
  await runCommand(page, "View: Toggle Secondary Side Bar Visibility");

  await page.setViewportSize({ width: 900, height: 450 });
  await quickOpen(page, join(folder, "service/tests/replicas.tftest.hcl"));
  await page.locator(".view-line", { hasText: "✓" }).first().waitFor();
  await runCommand(page, "Testing: Focus on Test Explorer View");
  await page.locator(".test-explorer .monaco-tl-twistie.collapsed").first().click();
  await page.locator(".monaco-editor[data-uri$='.tftest.hcl']").click();
  await moveCursor(page, 18, 16);
  await page.keyboard.press("Delete");
  await page.keyboard.type("4");
  await page.locator(".view-line", { hasText: "✗" }).waitFor();
  await page.locator(".test-explorer").getByText("fail: ").waitFor();
  await take(page, "tests");
  await runCommand(page, "View: Revert and Close Editor");
  await runCommand(page, "View: Toggle Primary Side Bar Visibility");

  await page.setViewportSize({ width: 900, height: 660 });
  await quickOpen(page, join(folder, "service/main.tf"));
  await page.locator(".view-line", { hasText: "✗" }).waitFor();
  await runCommand(page, "View: New Editor Group Below");
  await runCommand(page, "View: Focus First Editor Group");
  await page.keyboard.press("Control+End");
  await runCommand(page, "View: Focus Last Editor Group");
  await quickOpen(page, join(folder, "services.yaml"));
  await page.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await showHover(page, 4, 13, "too many replicas");
  await take(page, "value");
});
