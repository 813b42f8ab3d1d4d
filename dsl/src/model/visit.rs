//! Going over the parts of a model.

use super::{Content, Direction, DynamicResource, Handler, Model, Output, ResourceOutput, Type};

impl Model {
    /// Every type that is not written inside another: named types, [`Self::operation_types`], and `config`.
    pub fn roots(&self) -> impl Iterator<Item = &Type> {
        (self.types.iter().map(|named| &named.ty))
            .chain(self.operation_types())
            .chain(self.config.iter().map(|config| &config.ty))
    }

    /// Every type, those inside others included, in the order of their ids.
    pub fn places(&self) -> Vec<&Type> {
        let mut all = Vec::new();
        self.roots()
            .for_each(|root| root.walk(&mut |ty| all.push(ty)));
        all.sort_by_key(|ty| ty.id.0);
        all
    }

    /// The inputs, outputs, streams, parameters, arguments and payloads, and the fields of errors.
    pub fn operation_types(&self) -> impl Iterator<Item = &Type> {
        let tools = self.tools.iter().flat_map(|tool| {
            let output = match &tool.output {
                Output::Value(ty) => Some(&**ty),
                _ => None,
            };
            [tool.input.as_ref(), output, tool.stream.as_ref()]
        });
        let resources = self.dynamic_resources().flat_map(|resource| {
            let output = match &resource.output {
                ResourceOutput::Json(ty) => Some(&**ty),
                _ => None,
            };
            [resource.params.as_ref(), output]
        });
        let errors = self.errors.iter().flat_map(|failure| &failure.fields);
        (tools.chain(resources))
            .chain(self.prompts.iter().map(|one| one.arguments.as_ref()))
            .chain(self.notifications.iter().map(|one| one.payload.as_ref()))
            .flatten()
            .chain(errors.map(|field| &field.ty))
    }

    /// What runs for each operation, with the type whose fields it receives, where it has one.
    pub(crate) fn handlers(&self) -> Vec<(&Handler, Option<&Type>)> {
        let mut all = Vec::new();
        all.extend(
            self.tools
                .iter()
                .map(|tool| (&tool.handler, tool.input.as_ref())),
        );
        for resource in self.dynamic_resources() {
            all.push((&resource.handler, resource.params.as_ref()));
            all.extend(resource.list.iter().map(|list| (&list.value, None)));
        }
        for prompt in &self.prompts {
            all.extend(
                prompt
                    .handler
                    .iter()
                    .map(|one| (one, prompt.arguments.as_ref())),
            );
        }
        for notification in &self.notifications {
            if let Direction::ToServer(handler) = &notification.direction {
                all.push((handler, notification.payload.as_ref()));
            }
        }
        for subscription in &self.subscriptions {
            let resource = self.resources.get(subscription.resource.value);
            let params = resource.and_then(super::Resource::params);
            all.extend(
                subscription
                    .watch
                    .iter()
                    .map(|watch| (&watch.value, params)),
            );
        }
        for root in self.roots() {
            root.walk(&mut |ty| {
                all.extend(ty.annotations.complete.iter().map(|one| (&one.value, None)))
            });
        }
        all
    }

    pub(crate) fn dynamic_resources(&self) -> impl Iterator<Item = &DynamicResource> {
        self.resources.iter().filter_map(super::Resource::dynamic)
    }

    /// [`Self::roots`], but for the fields of errors.
    pub(crate) fn shapes_mut(&mut self) -> Vec<&mut Type> {
        let mut all: Vec<_> = self.types.iter_mut().map(|named| &mut named.ty).collect();
        all.extend(self.config.iter_mut().map(|config| &mut config.ty));
        for tool in &mut self.tools {
            all.extend(tool.input.iter_mut().chain(&mut tool.stream));
            if let Output::Value(ty) = &mut tool.output {
                all.push(ty);
            }
        }
        for resource in &mut self.resources {
            if let Content::Dynamic(resource) = &mut resource.content {
                all.extend(&mut resource.params);
                if let ResourceOutput::Json(ty) = &mut resource.output {
                    all.push(ty);
                }
            }
        }
        all.extend(self.prompts.iter_mut().flat_map(|one| &mut one.arguments));
        all.extend(
            self.notifications
                .iter_mut()
                .flat_map(|one| &mut one.payload),
        );
        all
    }
}
