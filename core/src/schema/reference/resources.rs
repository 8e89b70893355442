//! The resources and anchors that a schema declares, and the addresses that lead to them.

use std::collections::HashMap;
use std::hash::Hash;

use fluent_uri::{Iri, IriRef};
use smallvec::{SmallVec, smallvec};

use crate::Code;
use crate::IdMap;
use crate::allowance::{Allowance, price};
use crate::json::NodeId;
use crate::schema::place::{Few, Identifier, PlaceId};
use crate::schema::walk::Walker;

/// An index into the resources. The schema's root is 0.
pub(super) type ResourceId = u32;

/// The address of a root without `$id`. It can name no real host.
const DEFAULT_BASE: &str = "x:/schema";

struct Resource {
    place: PlaceId,
    address: Option<Iri<String>>,
    /// The [`folder_len`] of its address.
    folder_len: Option<usize>,
}

impl Resource {
    fn new(place: PlaceId, address: Option<Iri<String>>) -> Resource {
        Resource { place, folder_len: address.as_ref().and_then(folder_len), address }
    }
}

/// How much of `base` stays when a bare word is resolved against it, if that needs no parsing.
fn folder_len(base: &Iri<String>) -> Option<usize> {
    let (folder, last) = base.path().as_str().rsplit_once('/')?;
    let may_be_dots = |step: &str| step.len() <= "%2e%2e".len() && step.starts_with(['.', '%']);
    let is_plain = base.path().is_absolute() && !base.has_query() && !base.has_fragment();
    (is_plain && !folder.split('/').chain([last]).any(may_be_dots))
        .then(|| base.as_str().len() - last.len())
}

pub(super) struct Resources<'a> {
    resources: SmallVec<[Resource; 1]>,
    /// None where two resources claim one address; likewise for anchors.
    by_address: HashMap<String, Option<ResourceId>>,
    /// By the offset of the resource's root, which a copy shares with its original.
    by_offset: IdMap<u32, ResourceId>,
    anchors: HashMap<(ResourceId, &'a str), Option<Anchor>>,
    /// The resource that each place is in.
    pub(super) of_place: Few<ResourceId>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Anchor {
    pub(super) node: NodeId,
    pub(super) is_dynamic: bool,
}

fn claim<K: Hash + Eq, V>(map: &mut HashMap<K, Option<V>>, key: K, value: V) {
    map.entry(key).and_modify(|shared| *shared = None).or_insert(Some(value));
}

impl<'a> Resources<'a> {
    pub(super) fn declared_in(walker: &mut Walker<'_, 'a>) -> Result<Self, Code> {
        // Where nothing has an identifier, no address is ever compared.
        let address =
            walker.identifiers.first().and_then(|_| Iri::parse(DEFAULT_BASE.to_owned()).ok());
        let mut all = Resources {
            resources: smallvec![Resource::new(0, address)],
            by_address: HashMap::new(),
            by_offset: IdMap::default(),
            anchors: HashMap::new(),
            of_place: Few::with_capacity(walker.places.len()),
        };
        // The walk has recorded them in the order of their places.
        let mut identifiers = walker.identifiers.iter().peekable();
        for (id, place) in (0..).zip(&walker.places) {
            let mut resource =
                place.attachment.map_or(0, |attachment| all.of_place[attachment.parent as usize]);
            while let Some(&(_, identifier)) = identifiers.next_if(|&&(owner, _)| owner == id) {
                match identifier {
                    Identifier::Resource(address) => {
                        resource = all.open(id, resource, address, &mut walker.work.allowance)?;
                        all.by_offset.insert(walker.work.draft.start(place.node), resource);
                    }
                    Identifier::Anchor(name) => all.anchor_at(
                        resource,
                        name,
                        Anchor { node: place.node, is_dynamic: false },
                    ),
                    Identifier::DynamicAnchor("") if all.place(resource) != id => {}
                    Identifier::DynamicAnchor(name) => {
                        all.anchor_at(resource, name, Anchor { node: place.node, is_dynamic: true })
                    }
                }
            }
            all.of_place.push(resource);
        }
        Ok(all)
    }

    fn open(
        &mut self,
        place: PlaceId,
        outer: ResourceId,
        address: &str,
        allowance: &mut Allowance,
    ) -> Result<ResourceId, Code> {
        let address = self.absolute(outer, address, allowance)?;
        if place == 0 {
            self.resources.clear();
        }
        let id = self.resources.len() as ResourceId;
        if let Some(address) = &address {
            claim(&mut self.by_address, address.as_str().to_owned(), id);
        }
        self.resources.push(Resource::new(place, address));
        Ok(id)
    }

    fn anchor_at(&mut self, resource: ResourceId, name: &'a str, anchor: Anchor) {
        // One schema may carry a name as both kinds of anchor; the dynamic one comes second.
        let same_schema = |known: &mut Option<Anchor>| {
            *known = known.filter(|known| known.node == anchor.node).map(|_| anchor)
        };
        self.anchors.entry((resource, name)).and_modify(same_schema).or_insert(Some(anchor));
    }

    fn address(&self, resource: ResourceId) -> Option<&Iri<String>> {
        self.resources[resource as usize].address.as_ref()
    }

    fn absolute(
        &self,
        base: ResourceId,
        address: &str,
        allowance: &mut Allowance,
    ) -> Result<Option<Iri<String>>, Code> {
        let Ok(address) = IriRef::parse(address) else { return Ok(None) };
        let inherited = self.address(base).filter(|_| !address.has_scheme());
        let bytes = address.as_str().len() + inherited.map_or(0, |base| base.as_str().len());
        // The address pays for its own segments with its bytes.
        let path = inherited.map_or("", |base| base.path().as_str());
        let segments = memchr::memchr_iter(b'/', path.as_bytes()).count();
        allowance.spend(bytes * price::ADDRESS_BYTE + segments * price::ADDRESS_SEGMENT)?;
        Ok(match self.address(base) {
            Some(base) => address.resolve_against(base).ok(),
            None => Iri::parse(address.as_str().to_owned()).ok(),
        })
    }

    /// The resource that `address`, without a fragment, names from within `base`.
    pub(super) fn find(
        &self,
        base: ResourceId,
        address: &str,
        allowance: &mut Allowance,
    ) -> Result<ResourceId, Code> {
        if address.is_empty() {
            return Ok(base);
        }
        if self.by_address.is_empty() {
            return Err(Code::RefRemote);
        }
        let is_word = address.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let address = match self.folder_and_name(base).filter(|_| is_word) {
            // A recursive type names itself, which takes no resolving and so none of the allowance.
            Some((_, name)) if name == address => return Ok(base),
            Some((folder, name)) => {
                allowance
                    .spend((folder.len() + name.len() + address.len()) * price::ADDRESS_BYTE)?;
                [folder, address].concat()
            }
            None => {
                self.absolute(base, address, allowance)?.ok_or(Code::RefDangling)?.into_string()
            }
        };
        // A recursive type that is embedded twice still means itself.
        if self.address(base).is_some_and(|own| own.as_str() == address) {
            return Ok(base);
        }
        self.by_address.get(&address).ok_or(Code::RefRemote)?.ok_or(Code::RefDangling)
    }

    fn folder_and_name(&self, resource: ResourceId) -> Option<(&str, &str)> {
        let Resource { address, folder_len, .. } = &self.resources[resource as usize];
        Some(address.as_ref()?.as_str().split_at((*folder_len)?))
    }

    pub(super) fn count(&self) -> usize {
        self.resources.len()
    }

    pub(super) fn place(&self, resource: ResourceId) -> PlaceId {
        self.resources[resource as usize].place
    }

    pub(super) fn rooted_at(&self, offset: u32) -> Option<ResourceId> {
        self.by_offset.get(&offset).copied()
    }

    pub(super) fn anchor(&self, resource: ResourceId, name: &str) -> Option<Anchor> {
        *self.anchors.get(&(resource, name))?
    }

    pub(super) fn dynamic_anchors(&self) -> impl Iterator<Item = (ResourceId, &'a str)> {
        self.anchors
            .iter()
            .filter(|(_, anchor)| anchor.is_some_and(|anchor| anchor.is_dynamic))
            .map(|(&key, _)| key)
    }
}

#[test]
fn a_word_after_the_folder_is_what_resolving_gives() {
    let steps = ["", "/", "a", "/a", "/.", "/..", "/%2E", "/.%2e", "/v1.0", "/é", "?q/r", "#f/g"];
    let mut quick = 0;
    for start in ["x:", "x://host"] {
        for number in 0..steps.len().pow(3) {
            let step = |digit| steps[number / steps.len().pow(digit) % steps.len()];
            let Ok(base) = Iri::parse([start, step(0), step(1), step(2)].concat()) else {
                continue;
            };
            let Some(folder) = folder_len(&base).map(|len| &base.as_str()[..len]) else { continue };
            let resolved = IriRef::parse("word").unwrap().resolve_against(&base).unwrap();
            assert_eq!(resolved.as_str(), format!("{folder}word"), "against {base}");
            quick += 1;
        }
    }
    assert!(quick > 200, "{quick}");
}
