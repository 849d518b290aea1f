const domNode = document.getElementById("docs");
// Its default validator is another host's.
SwaggerUIBundle({ domNode, url: domNode.dataset.schema, validatorUrl: null, deepLinking: true });
