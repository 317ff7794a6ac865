apiVersion: v1
kind: Config
current-context: plugin
contexts:
  - {name: plugin, context: {cluster: local, user: plugin, namespace: batch}}
  - {name: token, context: {cluster: local, user: token}}
  - {name: files, context: {cluster: private, user: files}}
clusters:
  - name: local
    cluster:
      server: https://127.0.0.1:6443/prefix
      tls-server-name: localhost
      proxy-url: http://127.0.0.1:3128
      insecure-skip-tls-verify: true
      extensions: [{name: client.authentication.k8s.io/exec, extension: {audience: 1}}]
  - {name: private, cluster: {server: "[::1]", certificate-authority-data: bm90IFBFTQ==}}
users:
  - name: plugin
    user:
      as: ann
      as-groups: [staff]
      as-user-extra: {scopes: [view]}
      exec:
        apiVersion: client.authentication.k8s.io/v1
        command: ./never-run
        args: [--port, 1]
        env: [{name: MODE, value: test}]
        provideClusterInfo: true
  - {name: token, user: {token: made-up, tokenFile: input}}
  - {name: files, user: {username: ann, client-certificate: input, client-key: ../refused}}
