// Without `validatorUrl: null`, Swagger UI may send the document's address to its makers' validator.
globalThis.SwaggerUIBundle({ url: '/openapi.json', dom_id: '#docs', validatorUrl: null, deepLinking: true });
