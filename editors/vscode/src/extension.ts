import * as vscode from "vscode";

import { firstUse } from "./first-use";
import { ScenarioPicker } from "./scenarios";
import { Server } from "./server";
import { TestExplorer } from "./tests";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const current = (server = new Server(context));
  const picker = new ScenarioPicker(current);
  const restart = async () => {
    await current.restart();
    await picker.applyFocus();
  };
  context.subscriptions.push(
    picker,
    new TestExplorer(current),
    vscode.commands.registerCommand("tfcond.restart", restart),
    vscode.commands.registerCommand("tfcond.selectScenario", () => picker.pick()),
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
