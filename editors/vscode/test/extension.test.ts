// Run by tests/editors, which packages the extension and writes the workspace.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { choose, moveCursor, openEditor, openFile, runCommand, takeAction } from "./editor";

const { TFCOND_VSIX: vsix, TFCOND_WORKSPACE: folder, TFCOND_UNITS: units, TFCOND_TESTED: tested, TFCOND_UNFETCHED: unfetched } = process.env;
assert(vsix && folder && units && tested && unfetched, "run this through `cargo test --features real-programs --test editors`");

void test("a folder with no module yet", async (context) => {
  const empty = mkdtempSync(join(tmpdir(), "tfcond-empty-"));
  context.after(() => {
    rmSync(empty, { recursive: true });
  });
  writeFileSync(join(empty, "notes.txt"), "");
  const page = await openEditor(context, vsix, empty);
  await page.getByRole("treeitem", { name: "notes.txt" }).waitFor();
  assert.equal(await page.locator(".statusbar-item", { hasText: "tfcond" }).count(), 0);

  writeFileSync(join(empty, "main.tf"), "locals {\n  a = local.missing\n}\n");
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill("main.tf");
  await choose(page, "main.tf");
  await page.locator(".squiggly-error").first().waitFor({ state: "attached" });
});

void test("an unsaved edit of root.hcl updates the unit under it", async (context) => {
  const page = await openEditor(context, vsix, units);
  await page.getByRole("treeitem", { name: "app" }).click();
  await openFile(page, "terragrunt.hcl");
  await page.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await moveCursor(page, 9, 15);
  await runCommand(page, "Show or Focus Hover");
  await page.locator(".monaco-hover:visible", { hasText: "93 replicas are too many." }).waitFor();
  await page.keyboard.press("Escape");

  await openFile(page, "root.hcl");
  await moveCursor(page, 2, 12);
  await page.keyboard.press("Delete");
  await page.getByRole("button", { name: "No Problems" }).waitFor();
});

void test("test runs", async (context) => {
  const page = await openEditor(context, vsix, tested);
  const row = (text: string, state: string) =>
    page.locator(".test-explorer").getByRole("treeitem", { name: `(${state})` }).filter({ hasText: text });

  await context.test("have a hint and a hover on their header", async () => {
    await openFile(page, "a.tftest.hcl");
    await page.locator(".view-line", { hasText: /run\s"double"\s\{\s*✗\sfail:\sNot\ssix\./ }).waitFor();
    await moveCursor(page, 5, 7);
    await runCommand(page, "Show or Focus Hover");
    await page.locator(".monaco-hover:visible", { hasText: "output.double is 4, which is not 6" }).waitFor();
    await page.keyboard.press("Escape");
  });

  await context.test("are listed with their outcomes, which follow an unsaved edit of the module", async () => {
    await openFile(page, "outputs.tf");
    await runCommand(page, "Testing: Focus on Test Explorer View");
    await row("a.tftest.hcl", "Failed").locator(".monaco-tl-twistie").click();
    await row("small", "Passed").waitFor();
    await row("double", "Failed").waitFor();
    await row("random", "Skipped").getByText("unknown: ").waitFor();

    await page.locator(".monaco-editor[data-uri$='outputs.tf']").click();
    await moveCursor(page, 2, 26);
    await page.keyboard.press("Delete");
    await page.keyboard.type("3");
    await row("double", "Passed").filter({ hasNotText: "Not six." }).waitFor();
  });

  await context.test("show which rules none of them makes fail", async () => {
    await runCommand(page, "Test: Run All Tests with Coverage");
    await page.getByRole("button", { name: "Trust Folder & Continue" }).click();
    const file = page.getByRole("treeitem", { name: "main.tf coverage" }).filter({ hasText: /(?<!\d)0\.00%/ });
    await file.click();
    await page.locator(".coverage-deco-miss").first().waitFor({ state: "attached" });
    await file.locator(".monaco-tl-twistie").click();
    await page.getByRole("treeitem").filter({ hasText: "validation of var.replicas" }).waitFor();
  });

  await context.test("are generated, saved and shown, unless none is lacking", async () => {
    const generate = async () => {
      await runCommand(page, "File: Focus on Files Explorer");
      await openFile(page, "main.tf");
      await moveCursor(page, 4, 5);
      await takeAction(page, "Generate tests for this module's validations");
    };
    await generate();
    await page.locator(".view-line", { hasText: /run\s"rejects_replicas"\s\{\s*✓\spass/ }).waitFor();
    assert.match(readFileSync(join(tested, "tests", "validations.tftest.hcl"), "utf8"), /expect_failures = \[var\.replicas\]/);
    await generate();
    await page.locator(".notification-toast", { hasText: "Nothing to write" }).waitFor();
  });
});

void test("the next step", async (context) => {
  const page = await openEditor(context, vsix, unfetched);
  const status = (text: RegExp) => page.locator(".statusbar-item", { hasText: text });
  const toast = (text: string) => page.locator(".notification-toast", { hasText: text });
  const editor = (name: string) => page.locator(`.monaco-editor.focused[data-uri$="${name}"]`);

  async function askForFetch() {
    await openFile(page, "main.tf");
    await status(/tfcond: 2 scenarios \(1 unchecked\)/).waitFor();
    await moveCursor(page, 2, 20);
    await takeAction(page, "Run tfcond fetch");
  }

  await context.test("is a fetch, once the workspace is trusted", async () => {
    await askForFetch();
    await toast("only in a trusted workspace").getByRole("button", { name: "Manage Workspace Trust" }).click();
    await page.getByRole("button", { name: /^Trust\b/ }).first().click();
    await page.getByText("You trust this folder").waitFor();
    await page.locator(".monaco-modal-editor-block").getByRole("button", { name: /^Close/ }).first().click();
    await askForFetch();
    await toast("1 module: 1 fetched").waitFor();
    await status(/tfcond: 2 scenarios ✓ 1 ✗ 1/).waitFor();
  });

  await context.test("leads from a value to its rule, and back", async () => {
    await openFile(page, "prod.tfvars");
    await runCommand(page, "Go to References");
    await editor("rules.tf").waitFor();
    await runCommand(page, "Go to Implementations");
    await editor("prod.tfvars").waitFor();
  });

  await context.test("is a focus, which outlives the window", async () => {
    await status(/tfcond: 2 scenarios/).click();
    await choose(page, "default");
    await status(/tfcond: only default ✓ 1\s*$/).waitFor();
    await Promise.all([page.waitForEvent("load"), runCommand(page, "Developer: Reload Window")]);
    await openFile(page, "prod.tfvars");
    await status(/tfcond: only default ✓ 1\s*$/).waitFor();
    await page.locator(".view-line", { hasText: /1\sscenario\sis\snot\sjudged/ }).waitFor();
  });

  await context.test("is the log, after a failed fetch that is shown in full", async () => {
    writeFileSync(join(unfetched, "gone.tf"), `module "gone" {\n  source = "git::file://${unfetched}/gone?ref=v1.0.0"\n}\n`);
    await runCommand(page, "tfcond: Fetch Modules and Provider Schemas");
    await toast("gone").locator(".notification-list-item.expanded").getByRole("button", { name: "Show Log" }).click();
    await page.locator(".output-view .view-line").first().waitFor();
  });
});

void test("the installed extension", async (context) => {
  const missing = join(folder, "no-such-program");
  mkdirSync(join(folder, ".vscode"));
  writeFileSync(join(folder, ".vscode", "settings.json"), JSON.stringify({ "tfcond.path": missing }));
  const page = await openEditor(context, vsix, folder);
  const hover = (text: string) => page.locator(".monaco-hover:visible", { hasText: text });
  const status = (text: string) => page.locator(".statusbar-item", { hasText: `tfcond: ${text}` });
  // Beside prod.tfvars, a failure with terraform.tfvars alone is a warning.
  const squiggle = page.locator(".squiggly-error, .squiggly-warning").first();

  async function seeAndMend(file: string, line: number, column: number, message: string) {
    await openFile(page, file);
    await squiggle.waitFor({ state: "attached" });
    await moveCursor(page, line, column);
    await runCommand(page, "Show or Focus Hover");
    await hover(message).waitFor();
    await page.keyboard.press("Escape");
    await page.keyboard.press("Delete");
    await squiggle.waitFor({ state: "detached" });
  }

  await context.test("ignores the server path of an untrusted workspace", async () => {
    await openFile(page, "main.tf");
    await status("2 scenarios").waitFor();
  });

  await context.test("shows a value on hover", async () => {
    await openFile(page, "main.tf");
    await moveCursor(page, 3, 13);
    await runCommand(page, "Show or Focus Hover");
    await hover("ZEBRA").waitFor();
    await page.keyboard.press("Escape");
  });

  await context.test("marks a bad value until an unsaved edit mends it", async () => {
    await seeAndMend("terraform.tfvars", 1, 12, "93 replicas are too many.");
    await seeAndMend("sizes.yaml", 1, 8, "A count of 94 is too high.");
  });

  await context.test("focuses on a scenario, and keeps it and the unsaved edits over a restart", async () => {
    await openFile(page, "prod.tfvars");
    await squiggle.waitFor({ state: "attached" });
    await status("2 scenarios").click();
    await choose(page, "default");
    await page.getByRole("button", { name: "No Problems" }).waitFor();
    await runCommand(page, "tfcond: Restart Server");
    await status("only default").click();
    await choose(page, "prod.tfvars");
    await squiggle.waitFor({ state: "attached" });
  });

  await context.test("says so when a trusted workspace's server is missing", async () => {
    await runCommand(page, "Workspaces: Manage Workspace Trust");
    await page.getByRole("button", { name: /^Trust\b/ }).first().click();
    await page.locator(".notification-toast", { hasText: `cannot run its server, ${missing}` }).waitFor();
    await status("stopped").waitFor();
  });
});
