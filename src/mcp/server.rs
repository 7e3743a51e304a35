//! Our own server. The async runtime lives here and nowhere else in the MCP code.

use super::tools::{self, Context};
use anyhow::Result;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
};
use std::sync::Arc;

struct Server {
    load: Arc<dyn Fn() -> (crate::Compressor, crate::Options) + Send + Sync>,
    allow_write: bool,
}

/// Serves until the client closes standard input. `load` runs for each call, so changed settings apply at once.
pub fn serve(
    load: impl Fn() -> (crate::Compressor, crate::Options) + Send + Sync + 'static,
    allow_write: bool,
) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    let server = Server {
        load: Arc::new(load),
        allow_write,
    };
    let served = runtime.block_on(async {
        match server
            .serve((tokio::io::stdin(), tokio::io::stdout()))
            .await
        {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    });
    // A read of standard input cannot be cancelled, and must not keep the process alive.
    runtime.shutdown_background();
    served
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build()).with_server_info(
            Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")),
        )
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offered = tools::all()
            .into_iter()
            .filter(|tool| self.allow_write || !tool.writes);
        Ok(ListToolsResult::with_all_items(
            offered.map(|tool| tool.definition()).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = request.name;
        let refuse = |why: &str| ErrorData::invalid_params(format!("{name} {why}"), None);
        let tool = tools::find(&name).ok_or_else(|| refuse("is no tool of this server"))?;
        if tool.writes && !self.allow_write {
            return Err(refuse(
                "changes settings, so the server must be started with --allow-write",
            ));
        }
        let (load, arguments) = (self.load.clone(), request.arguments.unwrap_or_default());
        let work = tokio::task::spawn_blocking(move || {
            let (compressor, options) = load();
            (tool.call)(
                &Context {
                    compressor,
                    options,
                    reload: &*load,
                },
                arguments.into(),
            )
        });
        // A tool's failure is a result, so that the model sees it and can correct its call.
        Ok(
            match work
                .await
                .map_err(|error| ErrorData::internal_error(error.to_string(), None))?
            {
                Ok(result) => result.into(),
                Err(error) => {
                    CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]).into()
                }
            },
        )
    }
}
