//! Every editing request once, on CRLF text with wide characters, held to what the client can take.

use std::fs;

use irlens_harness::{Client, Irlens, Value, json};

const TEXT: &str = r#"; RUN: opt -passes=mem2reg -S %s | FileCheck %s
; CHECK: é😀 [[SUM:%.*]] = add
; CHECK: é😀 ret i32 [[SUM]]
%"é😀" = type { i8, i32 }

declare i32 @"🧮"(ptr, i32)

define i32 @_Z3sumi(i32 %"é😀") !dbg !4 {
entry:
  %slot = alloca %"é😀"
    #dbg_value(i32 %late, !5, !DIExpression(), !6)
  %late = add   i32 %"é😀", 1, !dbg !6
  %0 = call i32 @"🧮"(ptr %slot, i32 %late), !dbg !6
  br label %exit
exit:
  ret i32 %0
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(directory: "ü", filename: "sum é.c")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "sum", file: !1, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "größe", scope: !4, file: !1, line: 2, type: !3)
!6 = !DILocation(line: 3, column: 5, scope: !4)
"#;

struct Tour {
    client: Client,
    capabilities: Value,
    uri: String,
    folder: tempfile::TempDir,
}

/// `params` are those of `initialize`.
pub fn tour(irlens: &Irlens, params: Value) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("sum é.c"), "int sum(int n)\n{\n    return n + 1;\n}\n").unwrap();
    let uri =
        tower_lsp::ls_types::Uri::from_file_path(folder.path().join("sum.ll")).unwrap().to_string();
    let mut tour = Tour {
        capabilities: params["capabilities"].clone(),
        client: irlens.server_with(params),
        uri,
        folder,
    };
    tour.client.open(&tour.uri, &TEXT.replace('\n', "\r\n"));
    tour.navigation();
    tour.structure();
    tour.reading();
    tour.semantic_tokens();
    tour.typing();
    tour.changes();
    tour.extraction();
    assert_eq!(tour.client.shut_down(), Some(0));
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

impl Tour {
    fn has(&self, path: &str) -> bool {
        self.capabilities.pointer(path).is_some_and(|value| value == true)
    }

    fn text(&self) -> &str {
        &self.client.text(&self.uri).text
    }

    fn slice(&self, range: &Value) -> &str {
        self.client.text(&self.uri).slice(range)
    }

    /// Asks at the start of the first `needle`, with `more` parameters.
    fn ask(&mut self, method: &str, needle: &str, more: Value) -> Value {
        let mut params = self.client.at(&self.uri, needle);
        params.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.client.request(&format!("textDocument/{method}"), params)
    }

    fn whole(&mut self, method: &str, more: Value) -> Value {
        self.ask(method, "", more)
    }

    fn line(&self, needle: &str) -> Value {
        let line = self.client.text(&self.uri).find(needle)["line"].as_u64().unwrap();
        json!({"range": {"start": {"line": line, "character": 0}, "end": {"line": line + 1, "character": 0}}})
    }

    /// The URI and the range that a request such as `definition` leads to.
    fn go(&mut self, method: &str, needle: &str) -> (Value, Value) {
        let found = self.ask(method, needle, Value::Null)[0].take();
        let keys = if self.has(&format!("/textDocument/{method}/linkSupport")) {
            ["targetUri", "targetSelectionRange"]
        } else {
            ["uri", "range"]
        };
        (found[keys[0]].clone(), found[keys[1]].clone())
    }

    fn navigation(&mut self) {
        for (method, from, to, name) in [
            ("definition", "%\"é😀\", 1", "%\"é😀\") !dbg", "%\"é😀\""),
            ("declaration", "%exit", "exit:", "exit"),
            ("definition", "SUM]]", "SUM:", "SUM"),
            ("typeDefinition", "%slot, ", "%\"é😀\" = type", "%\"é😀\""),
        ] {
            let (_, range) = self.go(method, from);
            assert_eq!(
                (&range["start"], self.slice(&range)),
                (&self.client.text(&self.uri).find(to), name)
            );
        }
        let (source, range) = self.go("definition", "!dbg !6");
        assert!(source.as_str().unwrap().ends_with("/sum%20%C3%A9.c"), "{source}");
        assert_eq!(range["start"], json!({"line": 2, "character": 4}));
        let links = self.whole("documentLink", Value::Null);
        let link = |text: &str| {
            list(&links).iter().rfind(|link| self.slice(&link["range"]) == text).unwrap()["target"]
                .clone()
        };
        assert_eq!(
            (link("\"sum é.c\""), link("!dbg")),
            (source.clone(), json!(format!("{}#L3,5", source.as_str().unwrap())))
        );

        for (includes, count) in [(true, 3), (false, 2)] {
            let found = self.ask(
                "references",
                "%late), ",
                json!({"context": {"includeDeclaration": includes}}),
            );
            assert_eq!(
                list(&found).iter().map(|found| self.slice(&found["range"])).collect::<Vec<_>>(),
                vec!["%late"; count]
            );
        }
        let marks = self.ask("documentHighlight", "%slot, ", Value::Null);
        assert_eq!(
            list(&marks)
                .iter()
                .map(|mark| (self.slice(&mark["range"]), &mark["kind"]))
                .collect::<Vec<_>>(),
            [("%slot", &json!(3)), ("%slot", &json!(2))]
        );

        let callee = self.ask("prepareCallHierarchy", "@\"🧮\"(ptr %", Value::Null)[0].take();
        let incoming =
            self.client.request("callHierarchy/incomingCalls", json!({"item": callee}))[0].take();
        assert_eq!(
            (&incoming["from"]["name"], self.slice(&incoming["fromRanges"][0])),
            (&json!("sum(int)"), "@\"🧮\"")
        );
        let outgoing =
            self.client.request("callHierarchy/outgoingCalls", json!({"item": incoming["from"]}));
        assert_eq!(outgoing[0]["to"], callee);
    }

    fn structure(&mut self) {
        let symbols = self.whole("documentSymbol", Value::Null);
        let function = list(&symbols).iter().find(|symbol| symbol["name"] == "sum(int)").unwrap();
        if self.has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
            assert_eq!(self.slice(&function["children"][1]["selectionRange"]), "exit");
        } else {
            assert!(self.slice(&function["location"]["range"]).starts_with("define"));
        }
        let found = self.client.request("workspace/symbol", json!({"query": "🧮"}));
        assert_eq!(self.slice(&found[0]["location"]["range"]), "declare i32 @\"🧮\"(ptr, i32)");

        let folds = self.whole("foldingRange", Value::Null);
        let body = list(&folds).iter().find(|fold| fold["startLine"] == 7).unwrap();
        assert_eq!(body["endLine"], 16);
        assert_eq!(
            body["endCharacter"].is_null(),
            self.has("/textDocument/foldingRange/lineFoldingOnly")
        );

        let positions = json!({"positions": [self.client.text(&self.uri).find("%slot, ")]});
        let inner = self.whole("selectionRange", positions)[0].take();
        assert_eq!(
            [self.slice(&inner["range"]), self.slice(&inner["parent"]["range"])],
            ["%slot", "ptr %slot"]
        );

        let lenses = self.whole("codeLens", Value::Null);
        let commands: Vec<&Value> = list(&lenses)
            .iter()
            .filter(|lens| lens["range"]["start"]["line"] == 7)
            .map(|lens| &lens["command"])
            .collect();
        assert!(
            commands.iter().any(|command| command["title"].as_str().unwrap().contains("coverage")),
            "{lenses}"
        );
        assert!(commands.iter().any(|command| command["command"] == "irlens.preview"), "{lenses}");
    }

    fn reading(&mut self) {
        let hover = self.ask("hover", "%slot, ", Value::Null);
        let is_markdown = self
            .capabilities
            .pointer("/textDocument/hover/contentFormat/0")
            .is_some_and(|format| format == "markdown");
        let (kind, words) = if is_markdown {
            ("markdown", "`%slot` has type `ptr`")
        } else {
            ("plaintext", "%slot has type ptr")
        };
        assert_eq!(
            (&hover["contents"]["kind"], self.slice(&hover["range"])),
            (&json!(kind), "%slot")
        );
        assert!(hover["contents"]["value"].as_str().unwrap().contains(words), "{hover}");

        let hints = self.whole("inlayHint", self.line("%0 = call"));
        assert_eq!([&hints[0]["label"], &hints[1]["label"]], [": i32", "sum é.c:3:5"]);
        assert_eq!(hints[1]["position"], self.client.text(&self.uri).find("\r\n  br label"));
        assert_eq!(self.whole("inlayHint", self.line("#dbg_value"))[0]["label"], "größe");
        self.client.notify(
            "workspace/didChangeConfiguration",
            json!({"settings": {"irlens": {"inlayHints": {"variables": false}}}}),
        );
        assert_eq!(self.whole("inlayHint", self.line("#dbg_value"))[0]["label"], "sum é.c:3:5");

        let help = self.ask("signatureHelp", "i32 %late), ", Value::Null);
        let (signature, active) =
            (&help["signatures"][0], help["activeParameter"].as_u64().unwrap() as usize);
        let label: Vec<u16> = signature["label"].as_str().unwrap().encode_utf16().collect();
        let parameter = match &signature["parameters"][active]["label"] {
            Value::Array(ends) => {
                assert!(self.has("/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport"));
                json!(
                    String::from_utf16(
                        &label[ends[0].as_u64().unwrap() as usize
                            ..ends[1].as_u64().unwrap() as usize]
                    )
                    .unwrap()
                )
            }
            text => text.clone(),
        };
        assert_eq!((active, parameter), (1, json!("i32")));
    }

    fn semantic_tokens(&mut self) {
        let range = self.whole("semanticTokens/range", self.line("%0 = call"));
        let legend =
            &self.client.server["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"];
        let (mut line, mut column, mut shown) = (0, 0, Vec::new());
        for token in list(&range["data"]).chunks(5) {
            let [down, right, length, kind] =
                [0, 1, 2, 3].map(|index| token[index].as_u64().unwrap());
            (line, column) = (line + down, if down == 0 { column + right } else { right });
            let range = json!({"start": {"line": line, "character": column}, "end": {"line": line, "character": column + length}});
            shown.push(format!(
                "{} {}",
                self.slice(&range),
                legend[kind as usize].as_str().unwrap()
            ));
        }
        assert_eq!(
            shown[..6],
            [
                "%0 variable",
                "call keyword",
                "i32 type",
                "@\"🧮\" function",
                "ptr type",
                "%slot variable"
            ]
        );

        let before = self.whole("semanticTokens/full", Value::Null);
        self.client.replace(&self.uri, "  br label", "  ; é😀\r\n  br label");
        let delta = self
            .whole("semanticTokens/full/delta", json!({"previousResultId": before["resultId"]}));
        let (mut patched, edit) = (list(&before["data"]).to_vec(), &delta["edits"][0]);
        let start = edit["start"].as_u64().unwrap() as usize;
        patched.splice(
            start..start + edit["deleteCount"].as_u64().unwrap() as usize,
            list(&edit["data"]).to_vec(),
        );
        // The server no longer holds that result, so it answers in full.
        let after = self
            .whole("semanticTokens/full/delta", json!({"previousResultId": before["resultId"]}));
        assert_eq!(patched, list(&after["data"]));
        assert_ne!(patched, list(&before["data"]));
    }

    fn typing(&mut self) {
        let line = "  %x = call i32 @\"🧮\"(ptr null, i32 %l";
        self.client.replace(&self.uri, "\r\n  ret i32 %0", &format!("\r\n{line}\r\n  ret i32 %0"));
        let offered = self.ask("completion", "\r\n  ret i32 %0", Value::Null);
        let [item] = list(&offered["items"]) else { panic!("{offered}") };
        assert_eq!(
            (self.slice(&item["textEdit"]["range"]), &item["textEdit"]["newText"]),
            ("%l", &json!("%late"))
        );

        self.client.replace(&self.uri, line, "  call void @llvm.assu");
        let item = self.ask("completion", "\r\n  ret i32 %0", Value::Null)["items"][0].take();
        let takes_snippets = self.has("/textDocument/completion/completionItem/snippetSupport");
        assert_eq!(
            item["textEdit"]["newText"],
            if takes_snippets { "@llvm.assume(i1 ${1})" } else { "@llvm.assume(i1 " }
        );
        assert_eq!(
            item["additionalTextEdits"][0]["newText"],
            "\r\n\r\ndeclare void @llvm.assume(i1)"
        );
        self.client.replace(&self.uri, "  call void @llvm.assu\r\n", "");
    }

    fn changes(&mut self) {
        let prepared = self.ask("prepareRename", "%late), ", Value::Null);
        assert_eq!(
            (self.slice(&prepared["range"]), &prepared["placeholder"]),
            ("%late", &json!("late"))
        );
        let mut expected = self.text().replace("%late", "%next").replace("SUM", "TOTAL");
        for (needle, name) in [("%late), ", "next"), ("SUM]]", "TOTAL")] {
            let edit = self.ask("rename", needle, json!({"newName": name}));
            assert!(self.client.apply(&edit));
        }
        assert_eq!(self.text(), expected);
        let mut taken = self.client.at(&self.uri, "%slot");
        taken["newName"] = json!("next");
        assert_eq!(
            self.client.try_request("textDocument/rename", taken).unwrap_err()["code"],
            -32803
        );

        let options = json!({"tabSize": 8, "insertSpaces": false});
        let in_range = self.whole(
            "rangeFormatting",
            json!({"range": self.line("add   i32")["range"], "options": options}),
        );
        expected = expected.replace("add   i32", "add i32");
        assert_eq!(self.client.text(&self.uri).with_edits(&in_range), expected);
        let all = self.whole("formatting", json!({"options": options}));
        assert_eq!(
            self.client.text(&self.uri).with_edits(&all),
            expected.replace("\r\nexit:", "\r\n\r\nexit:")
        );

        let warnings = self.client.diagnostics(&self.uri);
        let warning = warnings.iter().find(|found| found["code"] == "dbg-dominance").unwrap();
        let fixes = self.whole("codeAction", json!({"range": warning["range"], "context": {"diagnostics": [warning], "only": ["quickfix"]}}));
        assert_eq!(
            list(&fixes)[..3].iter().map(|fix| &fix["diagnostics"][0]).collect::<Vec<_>>(),
            [warning; 3]
        );
        assert!(self.client.apply(&fixes[0]["edit"]));
        self.client.run_action(&self.uri, "entry:", "Name all unnamed values");
        self.client.run_action(&self.uri, "#dbg_value", "Convert debug records to intrinsic calls");
        assert!(
            self.text().contains("  ret i32 %call\r\n}\r\n\r\ndeclare void @llvm.dbg.value"),
            "{}",
            self.text()
        );
        assert_eq!(self.client.diagnostics(&self.uri), [] as [Value; 0]);
    }

    fn extraction(&mut self) {
        let taken = self.folder.path().join("sum._Z3sumi.ll");
        fs::write(&taken, "mine").unwrap();
        let actions = self.client.actions(&self.uri, "entry:");
        let action =
            actions.into_iter().find(|action| action["kind"] == "refactor.extract").unwrap();
        let text = if action["command"].is_null() {
            let changes =
                self.client.request("codeAction/resolve", action)["edit"]["documentChanges"].take();
            assert!(
                changes[0]["kind"] == "create"
                    && changes[0]["uri"].as_str().unwrap().ends_with("/sum._Z3sumi.2.ll"),
                "{changes}"
            );
            changes[1]["edits"][0]["newText"].as_str().unwrap().to_owned()
        } else {
            self.client.request("workspace/executeCommand", action["command"].clone());
            fs::read_to_string(self.folder.path().join("sum._Z3sumi.2.ll")).unwrap()
        };
        assert_eq!(fs::read_to_string(taken).unwrap(), "mine");
        assert!(text.contains("define i32 @_Z3sumi"), "{text}");
        self.client.open("file:///extracted.ll", &text);
        assert_eq!(self.client.diagnostics("file:///extracted.ll"), [] as [Value; 0]);
    }
}
