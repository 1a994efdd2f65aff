import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";

import type { Server } from "./server";

/** The status bar item that shows, and changes, which scenarios are judged. */
export class ScenarioPicker implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("scenario", vscode.StatusBarAlignment.Left);
  private focus: string | undefined;

  constructor(private readonly server: Server) {
    this.item.name = "tfcond Scenario";
  }

  async pick(): Promise<void> {
    const client = await this.server.running();
    if (!client) {
      return;
    }
    const document = vscode.window.activeTextEditor?.document;
    const identifier = document && client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    const { names } = identifier
      ? await client.sendRequest<{ names: string[] }>("tfcond/scenarios", identifier)
      : { names: [] };
    const items = [undefined, ...names].map((name) => ({
      name,
      label: name ?? "All scenarios",
      description: name === this.focus ? "current" : undefined,
    }));
    const placeHolder = names.length > 0 ? "Scenario to judge" : "Open a file of a module to list its scenarios";
    const picked = await vscode.window.showQuickPick(items, { placeHolder });
    if (picked) {
      this.focus = picked.name;
      await this.applyFocus();
    }
  }

  /** Tells the server, which forgets the focus when it restarts, and the user. */
  async applyFocus(): Promise<void> {
    const client = await this.server.running();
    const command = { command: "tfcond.focusScenario", arguments: [this.focus ?? null] };
    await client?.sendRequest(ExecuteCommandRequest.type, command);
    this.item.text = client ? `$(checklist) tfcond: ${this.focus ?? "all scenarios"}` : "$(error) tfcond: stopped";
    this.item.tooltip = client ? "Select the scenario to judge" : "Start the server";
    this.item.command = client ? "tfcond.selectScenario" : "tfcond.restart";
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}
