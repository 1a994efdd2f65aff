// Rules in the coverage view. A rule counts as covered once some run makes it fail.

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

import type { RuleCoverage } from "./protocol";

const detailsByFile = new WeakMap<vscode.FileCoverage, vscode.FileCoverageDetail[]>();

export function addCoverage(client: LanguageClient, run: vscode.TestRun, rules: RuleCoverage[]): void {
  const convert = client.protocol2CodeConverter;
  for (const uri of new Set(rules.map((rule) => rule.location.uri))) {
    // The statement colours the rule in the editor, and the declaration names it in the view.
    const details = rules
      .filter((rule) => rule.location.uri === uri)
      .flatMap(({ name, location, failed }) => [
        new vscode.StatementCoverage(failed, convert.asRange(location.range)),
        new vscode.DeclarationCoverage(name, failed, convert.asPosition(location.range.start)),
      ]);
    const file = vscode.FileCoverage.fromDetails(convert.asUri(uri), details);
    detailsByFile.set(file, details);
    run.addCoverage(file);
  }
}

export function loadDetails(_: vscode.TestRun, file: vscode.FileCoverage): Promise<vscode.FileCoverageDetail[]> {
  return Promise.resolve(detailsByFile.get(file) ?? []);
}
