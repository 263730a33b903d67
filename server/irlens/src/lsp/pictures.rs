//! `irlens/graph` and `irlens/timeline`, of a function in the document, a preview or a blame step.

use irlens_driver::{Cancel, Error, Finding};
use irlens_ide::pictures::{self, Graph, Subject, Timeline};
use serde_json::Value;
use tower_lsp::jsonrpc;

use super::commands::parse;
use super::origin::{Compared, Origin};
use super::preview::Target;
use super::server::Server;

type Draw<T> = fn(&[Subject<'_>], &[Finding], &Cancel) -> Result<T, Error>;

impl Server {
    pub async fn graph(&self, params: Value) -> jsonrpc::Result<Graph> {
        self.draw(params, |sides, _, _| Ok(pictures::graph(&sides[sides.len() - 1]))).await
    }

    pub async fn timeline(&self, params: Value) -> jsonrpc::Result<Timeline> {
        self.draw(params, pictures::timeline).await
    }

    async fn draw<T: Send + 'static>(&self, params: Value, draw: Draw<T>) -> jsonrpc::Result<T> {
        match params["pipeline"].is_null() {
            true => self.draw_document(parse(params)?, draw).await,
            false => self.draw_comparison(parse(params)?, draw).await,
        }
    }

    async fn draw_document<T: Send + 'static>(
        &self,
        target: Target,
        draw: Draw<T>,
    ) -> jsonrpc::Result<T> {
        let uri = target.text_document.uri.clone();
        self.read(&uri, move |snapshot, cancel| {
            let (document, module) = (&snapshot.document, snapshot.document.module());
            let definition = target.definition(snapshot)?;
            let function = document.lower(definition).ok_or(Error::NotInFunction)?;
            if function.has_errors() || !function.has_sound_cfg {
                return Err(Error::Refused(format!("`@{}` has errors", function.name())));
            }
            let start = module.start_of(definition.segment_id);
            let line_of = &|offset| document.lines().line_of(start + offset) + 1;
            draw(&[Subject { module, function: &function, line_of }], &[], cancel)
        })
        .await
    }

    async fn draw_comparison<T: Send + 'static>(
        &self,
        origin: Origin,
        draw: Draw<T>,
    ) -> jsonrpc::Result<T> {
        let uri = origin.preview.target.text_document.uri.clone();
        self.read(&uri, move |snapshot, cancel| {
            let Compared { before, after, comparison } = origin.compare(snapshot, cancel)?;
            let (old, new) = (&comparison.before, &comparison.after);
            if !new.function.has_sound_cfg {
                return Err(Error::Refused("the result has errors".to_owned()));
            }
            let (module, line_of) = (&*before, &|at| old.shown.line_of(at));
            let before = Subject { module, function: &old.function, line_of };
            let (module, line_of) = (&*after, &|at| new.shown.line_of(at));
            let after = Subject { module, function: &new.function, line_of };
            draw(&[before, after], &comparison.findings, cancel)
        })
        .await
    }
}
