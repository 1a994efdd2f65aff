import * as vscode from "vscode";

/** Files go by name, since their language depends on which other extensions are installed. */
const MODULE_FILES = "**/{*.tf,*.tofu,*.tf.json,*.tofu.json,terragrunt.hcl,terragrunt.stack.hcl}";

const MODULE_DOCUMENTS = [{ pattern: MODULE_FILES }, { language: "terraform" }, { language: "opentofu" }];

/** Resolves once a file of a module or of Terragrunt is open or in the workspace, which may be long after the start. */
export async function firstUse(context: vscode.ExtensionContext): Promise<void> {
  const watcher = vscode.workspace.createFileSystemWatcher(MODULE_FILES, false, true, true);
  const listeners: vscode.Disposable[] = [watcher];
  context.subscriptions.push(watcher);
  await new Promise<void>((resolve) => {
    const consider = (document: vscode.TextDocument) => {
      if (vscode.languages.match(MODULE_DOCUMENTS, document) > 0) {
        resolve();
      }
    };
    const search = async () => {
      if ((await vscode.workspace.findFiles(MODULE_FILES, undefined, 1)).length > 0) {
        resolve();
      }
    };
    listeners.push(
      watcher.onDidCreate(search),
      vscode.workspace.onDidChangeWorkspaceFolders(search),
      vscode.workspace.onDidOpenTextDocument(consider),
    );
    vscode.workspace.textDocuments.forEach(consider);
    void search();
  });
  vscode.Disposable.from(...listeners).dispose();
}
