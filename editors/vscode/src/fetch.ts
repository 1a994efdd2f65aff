import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

import { FETCH_COMMAND } from "./protocol";

/** Fetches what the active file's module lacks. */
export async function fetchForActiveFile(): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  if (!document) {
    void vscode.window.showWarningMessage("Open a file of the module that tfcond is to fetch for.");
    return;
  }
  await vscode.commands.executeCommand(FETCH_COMMAND, document.uri.toString());
}

/** A fetch runs Terraform and the providers that the workspace's files name. */
export const fetchOnlyIfTrusted: Middleware = {
  executeCommand(command, args, next): unknown {
    if (command === FETCH_COMMAND && !vscode.workspace.isTrusted) {
      void askForTrust();
      return undefined;
    }
    return next(command, args);
  },
};

async function askForTrust(): Promise<void> {
  const message = "tfcond fetches only in a trusted workspace, since that runs Terraform and the providers that its files name.";
  if (await vscode.window.showWarningMessage(message, "Manage Workspace Trust")) {
    await vscode.commands.executeCommand("workbench.trust.manage");
  }
}
