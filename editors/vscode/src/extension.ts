import * as vscode from "vscode";

import { fetchForActiveFile } from "./fetch";
import { firstUse } from "./first-use";
import { pickScenario } from "./focus";
import { Server } from "./server";
import { StatusItem } from "./status";
import { TestExplorer } from "./tests";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const current = (server = new Server(context));
  const status = new StatusItem(current);
  const restart = async () => {
    await current.restart();
    status.show();
  };
  context.subscriptions.push(
    status,
    new TestExplorer(current),
    vscode.commands.registerCommand("tfcond.restart", restart),
    vscode.commands.registerCommand("tfcond.selectScenario", () => pickScenario(current)),
    vscode.commands.registerCommand("tfcond.fetchForActiveFile", fetchForActiveFile),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("tfcond.path")) {
        await restart();
      } else if (change.affectsConfiguration("tfcond")) {
        await current.sendSettings();
      }
    }),
  );
  void firstUse(context).then(restart);
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
