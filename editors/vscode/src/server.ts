import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { promisify } from "node:util";

import * as vscode from "vscode";
import { DidChangeConfigurationNotification, LanguageClient, ShowMessageNotification } from "vscode-languageclient/node";

import { fetchOnlyIfTrusted } from "./fetch";
import { showMessage } from "./messages";
import { besideOthers } from "./neighbours";
import { CAPABILITIES, type KeptFocus, StatusChangedNotification, TestsChangedNotification } from "./protocol";

/** Files go by name, since their language depends on which other extensions are installed. */
const DOCUMENTS = [
  { scheme: "file", pattern: "**/*.{tf,tofu,tfvars,hcl,json,yaml,yml}" },
  { scheme: "file", pattern: "**/tfcond.toml" },
  { scheme: "untitled", language: "terraform" },
  { scheme: "untitled", language: "opentofu" },
];

/** The key in the workspace's state, which VS Code keeps outside the repository. */
const FOCUS = "focus";

const PROGRAM = process.platform === "win32" ? "tfcond.exe" : "tfcond";

/** The language server's process, across restarts. */
export class Server {
  private client: LanguageClient | undefined;
  private readonly log = vscode.window.createOutputChannel("tfcond", { log: true });
  /** Restarts take turns, so that two of them cannot leave two servers running. */
  private turn = Promise.resolve();
  private readonly testsChanged = new vscode.EventEmitter<string[]>();
  private readonly stopped = new vscode.EventEmitter<void>();
  private readonly statusChanged = new vscode.EventEmitter<void>();
  /** Gives the roots whose tests have changed. */
  readonly onTestsChanged = this.testsChanged.event;
  readonly onStopped = this.stopped.event;
  readonly onStatusChanged = this.statusChanged.event;

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(this.log, this.testsChanged, this.stopped, this.statusChanged);
  }

  readonly warn = (failure: unknown): void => {
    this.log.warn(String(failure));
  };

  /** Waits for a restart that is under way. Undefined if the server could not start. */
  async running(): Promise<LanguageClient | undefined> {
    await Promise.allSettled([this.turn]);
    return this.client;
  }

  restart(): Promise<void> {
    const stopAndStart = () => this.stop().then(() => this.start());
    return (this.turn = this.turn.then(stopAndStart, stopAndStart));
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch(this.warn);
    this.stopped.fire();
  }

  async sendSettings(): Promise<void> {
    const client = await this.running();
    await client?.sendNotification(DidChangeConfigurationNotification.type, { settings: { tfcond: settings() } });
  }

  /** Each later start of the server gets it. */
  async keepFocus(focus: KeptFocus): Promise<void> {
    await this.context.workspaceState.update(FOCUS, focus);
  }

  private async start(): Promise<void> {
    const command = this.command();
    // Not the workspace, where Windows would look for the program before it looks on PATH.
    const options = { cwd: this.context.extensionPath };
    try {
      await promisify(execFile)(command, ["--version"], options);
    } catch (failure) {
      this.log.error(String(failure));
      void reportMissing(command);
      return;
    }
    const initializationOptions = () => Object.assign({}, settings(), { focus: this.context.workspaceState.get<KeptFocus>(FOCUS) });
    const middleware = { ...besideOthers, ...fetchOnlyIfTrusted };
    const client = new LanguageClient(
      "tfcond",
      { command, args: ["lsp"], options },
      { documentSelector: DOCUMENTS, initializationOptions, outputChannel: this.log, middleware },
    );
    client.registerFeature(CAPABILITIES);
    const tellOfStatus = () => {
      this.statusChanged.fire();
    };
    client.onNotification(StatusChangedNotification, tellOfStatus);
    client.onDidChangeState(tellOfStatus);
    client.onNotification(TestsChangedNotification, ({ roots }) => {
      this.testsChanged.fire(roots);
    });
    client.onNotification(ShowMessageNotification.type, (params) => void showMessage(params, this.log));
    await client.start();
    this.client = client;
  }

  /** VS Code hides a workspace's `tfcond.path` until the workspace is trusted. */
  private command(): string {
    const chosen = settings().get<string>("path");
    if (!chosen) {
      const bundled = this.context.asAbsolutePath(`server/${PROGRAM}`);
      return existsSync(bundled) ? bundled : PROGRAM;
    }
    const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
    return folder && chosen !== basename(chosen) ? resolve(folder.uri.fsPath, chosen) : chosen;
  }
}

function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("tfcond");
}

async function reportMissing(command: string): Promise<void> {
  const message = `tfcond cannot run its server, ${command}. Set tfcond.path to the program, or clear it to use the bundled one.`;
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "tfcond.path");
  }
}
