// Run by tests/editors, which packages the extension and writes the workspace.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

import { moveCursor, openEditor, openFile, runCommand } from "./editor";

const { TFCOND_VSIX: vsix, TFCOND_WORKSPACE: folder } = process.env;
assert(vsix && folder, "run this through `cargo test --features real-programs --test editors`");

/** OpenTofu's extension has a language of its own for `.tf`, and its name sorts before ours. */
const MANIFEST = {
  publisher: "other",
  name: "other",
  version: "1.0.0",
  engines: { vscode: "^1.91.0" },
  main: "extension.js",
  files: ["extension.js"],
  activationEvents: ["onLanguage:opentofu"],
  capabilities: { untrustedWorkspaces: { supported: true } },
  contributes: { languages: [{ id: "opentofu", aliases: ["OpenTofu"], extensions: [".tf"] }] },
};

async function packageOther(context: TestContext): Promise<string> {
  const cwd = mkdtempSync(join(tmpdir(), "tfcond-other-"));
  context.after(() => {
    rmSync(cwd, { recursive: true });
  });
  writeFileSync(join(cwd, "package.json"), JSON.stringify(MANIFEST));
  await build({ entryPoints: ["test/neighbours/extension.ts"], outdir: cwd, bundle: true, platform: "node", external: ["vscode"] });
  const packagePath = join(cwd, "other.vsix");
  await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}

void test("beside another Terraform extension", async (context) => {
  const page = await openEditor(context, [vsix, await packageOther(context)], folder);
  await openFile(page, "main.tf");

  await context.test("a file keeps that extension's language, and has the diagnostics of both", async () => {
    await page.locator(".statusbar-item", { hasText: "OpenTofu" }).waitFor();
    await runCommand(page, "Problems: Focus on Problems View");
    for (const hasText of ["93 replicas are too many.", "required_version"]) {
      // The list holds only the rows that are in sight.
      await page.locator(".part.panel").getByPlaceholder("Filter").fill(hasText);
      await page.locator(".markers-panel .monaco-list-row", { hasText }).first().waitFor({ state: "attached" });
    }
    await openFile(page, "main.tf");
  });

  await context.test("each name is offered once", async () => {
    const labels = page.locator(".suggest-widget .label-name");
    // Any change of focus closes the list, and on a busy machine one may still be under way.
    for (let attempt = 0; attempt < 5 && !(await labels.first().isVisible()); attempt++) {
      await moveCursor(page, 5, 25);
      await runCommand(page, "Trigger Suggest");
      await labels.first().waitFor({ timeout: 20_000 }).catch(() => undefined);
    }
    assert.deepEqual((await labels.allInnerTexts()).sort(), ["unused", "var.replicas", "var.theirs"]);
    await page.keyboard.press("Escape");
  });

  await context.test("and so again, when asked anew while the other server is still at work", async () => {
    const labels = page.locator(".suggest-widget.visible .label-name");
    await page.keyboard.press("Control+Space");
    await page.locator(".suggest-widget.visible", { hasText: "Loading" }).or(labels).first().waitFor();
    await page.keyboard.press("Escape");
    await page.keyboard.press("Control+Space");
    await labels.first().waitFor();
    assert.deepEqual((await labels.allInnerTexts()).sort(), ["unused", "var.replicas", "var.theirs"]);
    await page.keyboard.press("Escape");
  });

  await context.test("one definition is a jump, not a list", async () => {
    await moveCursor(page, 5, 27);
    await runCommand(page, "Go to Definition");
    await page.locator(".statusbar-item", { hasText: "Ln 1, Col 1" }).waitFor();
    assert.equal(await page.locator(".peekview-widget").count(), 0);
  });
});
