import * as vscode from "vscode";
import { MessageType, type ShowMessageParams } from "vscode-languageclient/node";

/** VS Code cuts a message after one line unless it has a button, and a failure's cause comes last. */
export async function showMessage({ type, message }: ShowMessageParams, log: vscode.OutputChannel): Promise<void> {
  if (type === MessageType.Error) {
    if (await vscode.window.showErrorMessage(message, "Show Log")) {
      log.show();
    }
  } else if (type === MessageType.Warning) {
    await vscode.window.showWarningMessage(message);
  } else {
    await vscode.window.showInformationMessage(message);
  }
}
